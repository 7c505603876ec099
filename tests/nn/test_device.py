"""Choosing a device, with stand-ins for GPUs, and every model's step away from the CPU."""

import logging
import shutil
import subprocess
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import gaussgan_lib as gg
from gaussgan_lib.models.neural import NeuralModel
from gaussgan_lib.nn import device
from gaussgan_lib.nn.device import choose_device, usable_gpus
from gaussgan_lib.nn.loop import Tick, batches
from gaussgan_lib.nn.recurrent import states_of

TOO_OLD = "CUDA error: no kernel image is available for execution on the device\nCUDA kernel..."


@pytest.fixture
def cards(monkeypatch):
    """Call with the error that each card's first kernel gives, or None if it works."""
    ones = torch.ones

    def install(*errors, built=True):
        def first_kernel(*shape, device=None, **options):
            if str(device).startswith("cuda") and (error := errors[torch.device(device).index]):
                raise RuntimeError(error)
            return ones(*shape, **options)

        monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: built)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(errors))
        monkeypatch.setattr(torch, "ones", first_kernel)

    for name in ("GAUSSGAN_DEVICE", "CUDA_VISIBLE_DEVICES"):
        monkeypatch.delenv(name, raising=False)
    for name in ("_best_device", "_obstacle"):
        monkeypatch.setattr(device, name, device.cache(getattr(device, name).__wrapped__))
    return install


def test_a_card_that_is_too_old_means_the_cpu_and_one_line(cards, caplog):
    cards(TOO_OLD)
    with caplog.at_level(logging.WARNING):
        assert [choose_device().type for _ in range(2)] == ["cpu", "cpu"]
    assert caplog.messages == [f"Using the CPU, not the GPU: {TOO_OLD.splitlines()[0]}."]
    assert usable_gpus() == []
    with pytest.raises(gg.InputError, match=r"^Cannot use cuda: CUDA error: no kernel image.*'.$"):
        choose_device("cuda")


@pytest.mark.parametrize("driver", ["/usr/bin/nvidia-smi", None])
def test_a_cpu_build_says_so_only_beside_a_gpu(driver, cards, caplog, monkeypatch):
    cards(built=False)
    monkeypatch.setattr(device.shutil, "which", lambda name: driver)
    assert choose_device().type == "cpu"
    assert ("built without CUDA" in caplog.text) == bool(driver)


def test_only_the_cards_that_work_are_used(cards):
    cards(TOO_OLD, None, None)
    assert usable_gpus() == [1, 2]
    assert choose_device() == torch.device("cuda:1")


def test_an_argument_beats_the_variable_which_beats_the_best_card(cards, monkeypatch):
    cards(None)
    monkeypatch.setenv("GAUSSGAN_DEVICE", "cpu")
    assert (choose_device().type, choose_device("cuda").type) == ("cpu", "cuda")


@pytest.mark.parametrize("name", ["gpu", "cuda:", "cuda:one", "cuda:-1", "mps"])
def test_an_unknown_device_is_named(name):
    with pytest.raises(gg.InputError, match=f"Unknown device '{name}'"):
        choose_device(name)


def test_loading_follows_the_choice_and_blames_no_file_for_the_card(
    cards, motion, tmp_path, monkeypatch
):
    options = {"profile": "smoke", "progress": False, "device": "cpu"}
    gg.fit("rcgan", motion.train[:20, :12], **options).save(tmp_path / "model")
    cards(None)
    move = torch.nn.Module.to

    def full_card(module, target):
        if target.type == "cuda":
            raise torch.OutOfMemoryError("CUDA out of memory")
        return move(module, target)

    monkeypatch.setattr(torch.nn.Module, "to", full_card)
    assert gg.load(tmp_path / "model", device="cpu").sample(2).shape == (2, 12, 3)
    with pytest.raises(torch.OutOfMemoryError):
        gg.load(tmp_path / "model")


def test_statd2gan_leaves_the_users_cudnn_settings_alone(motion, monkeypatch, request):
    cudnn, seen = torch.backends.cudnn, set()
    monkeypatch.setattr(cudnn, "deterministic", True)
    request.addfinalizer(partial(setattr, cudnn.conv, "fp32_precision", cudnn.conv.fp32_precision))
    cudnn.conv.fp32_precision = "ieee"

    def note(*_):
        seen.add((cudnn.deterministic, cudnn.rnn.fp32_precision))

    with torch.nn.modules.module.register_module_forward_hook(note):
        gg.fit("statd2gan", motion.train[:20, :12], profile="smoke", progress=False)
    assert seen == {(True, "tf32"), (True, "ieee")}
    assert (cudnn.conv.fp32_precision, cudnn.rnn.fp32_precision) == ("ieee", "tf32")


def test_torchs_recurrent_layers_never_see_autocast():
    """cuDNN's would run in float16, which needs a gradient scaler."""
    cell, seen = torch.nn.LSTM(3, 8, batch_first=True), []
    cell.register_forward_hook(lambda *_: seen.append(torch.is_autocast_enabled("cpu")))
    with torch.autocast("cpu", torch.bfloat16):
        assert states_of(cell, torch.ones(2, 5, 3).bfloat16()).dtype == torch.float32
    assert seen == [False]


class AsStrictAsCuda(TorchDispatchMode):
    """Refuses what CUDA would, and `meta` lets through: a mix of devices in one operation."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        tensors = [x for x in tree_leaves((args, kwargs)) if isinstance(x, torch.Tensor)]
        if operation is not torch.ops.aten.copy_.default:
            assert len({x.device for x in tensors if x.ndim}) <= 1, f"{operation} mixes devices"
        if operation is torch.ops.aten._local_scalar_dense.default and tensors[0].is_meta:
            return True if tensors[0].dtype == torch.bool else 1.0
        return operation(*args, **kwargs or {})


class Stepped(Exception):
    pass


NETWORKS = ["tts_gan", "gaussian_gan", "rcgan", "timegan", "statd2gan", "autoregressive", "flow"]


@pytest.mark.parametrize(
    ("name", "profile", "settings"),
    [(name, profile, {}) for name in NETWORKS for profile in ("laptop", "paper")]
    + [("statd2gan", "laptop", {"arm": arm}) for arm in ("moment_D_stat", "rank_D_sort")],
    ids=str,
)
def test_every_step_stays_on_its_device(name, profile, settings, weather, monkeypatch):
    monkeypatch.setattr("gaussgan_lib.models.neural.choose_device", torch.device)
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # `meta` has none
    prepare = NeuralModel.prepare

    def take_one_step_of_each_phase(*arguments):
        plan, examples = prepare(*arguments)
        with AsStrictAsCuda():
            for phase in plan.phases:
                losses = phase.step(batches(examples, 4), Tick(100, 0))
                assert all(loss.is_meta for loss in losses.values())
        raise Stepped

    monkeypatch.setattr(NeuralModel, "prepare", take_one_step_of_each_phase)
    with pytest.raises(Stepped):
        gg.fit(name, weather.train[:40, :4], profile=profile, device="meta", **settings)


@pytest.mark.skipif(not shutil.which("make"), reason="There is no make.")
def test_make_hands_its_device_to_every_command():
    show = "--eval=show: ; @echo $$GAUSSGAN_DEVICE"
    command = ["make", "--silent", show, "show", "DEVICE=cuda:1"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.stdout.strip() == "cuda:1"
