# conda env create -f environment.yml && conda activate gaussgan
name: gaussgan
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-cpu>=2.9 # pytorch-gpu for CUDA
  - cdsapi>=0.7.7
  - cryptography
  - dask-jobqueue
  - distributed
  - filelock
  - ipykernel
  - ipywidgets>=8.1
  - jinja2
  - jupyterlab>=4.2
  - matplotlib-base
  - netcdf4
  - numba>=0.61.2
  - numpy>=2.2
  - pandas
  - papermill
  - platformdirs
  - pooch
  - pvlib
  - pyarrow
  - pydantic>=2.7
  - requests
  - ruamel.yaml>=0.18
  - scikit-learn
  - scipy>=1.15
  - statsmodels
  - threadpoolctl
  - tqdm
  - xarray
  # For `make test`
  - hypothesis
  - make
  - mypy
  - nbval
  - psutil
  - pytest
  - pytest-timeout
  - pytest-xdist
  - ruff
  - pip
  - pip:
      - clevercsv>=0.8 # not on conda-forge
      - --editable .[test]
