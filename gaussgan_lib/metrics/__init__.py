"""The StatD2GAN paper's metrics, each with its real-data floor."""
