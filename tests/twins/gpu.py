"""A stand-in for a GPU, which replaces the driver underneath numba-cuda.

numba-cuda types each kernel, compiles it to PTX, assembles that and packs its arguments, as it
would for a card. What then runs is the same LLVM code that became the PTX, compiled for the
processor, one thread after another.
"""

import ctypes
import re
import threading
from contextlib import nullcontext
from functools import cache
from types import SimpleNamespace

import numpy as np
from llvmlite import binding as llvm
from numba.cuda import codegen, dispatcher
from numba.cuda.cudadrv import devices, driver

CAPABILITY = (7, 5)  # the oldest that numba-cuda compiles for by default
REGISTERS = ("tid", "ctaid", "ntid")
loaded = []  # the PTX and the machine code of each kernel
launched = []  # the first number and the count of each launch

_ONE_AT_A_TIME = threading.Lock()  # a run that has stopped may still have a launch under way
_RUBBISH = 0x75

# LLVM code that replaces each of the GPU's special registers with a global, which `_launch` sets.
_READ_REGISTERS = "".join(
    f"@{name} = global i32 0\n"
    f"define i32 @sreg.{name}.x() {{ %it = load i32, i32* @{name}\n ret i32 %it }}\n"
    for name in REGISTERS
)


def install(monkeypatch):
    """Make numba-cuda use the stand-in until the end of the test."""
    context = SimpleNamespace(
        device=SimpleNamespace(compute_capability=CAPABILITY), memalloc=_allocate
    )
    monkeypatch.setattr(devices._runtime, "ensure_context", nullcontext)
    monkeypatch.setattr(devices._runtime, "get_or_create_context", lambda _: context)
    monkeypatch.setattr(driver, "host_to_device", _copy_in)
    monkeypatch.setattr(driver, "device_to_host", _copy_out)
    monkeypatch.setattr(driver, "_to_core_stream", lambda stream: stream)
    monkeypatch.setattr(codegen.CUDACodeLibrary, "get_cufunc", _load)
    monkeypatch.setattr(dispatcher, "LaunchConfig", SimpleNamespace)
    monkeypatch.setattr(dispatcher, "launch", _launch)


def _copy_in(array, source, size, stream):
    ctypes.memmove(int(array.gpu_data.device_pointer), source.ctypes.data, size)


def _copy_out(target, array, size, stream):
    ctypes.memmove(target.ctypes.data, int(array.gpu_data.device_pointer), size)


def _allocate(size):
    memory = np.full(size, _RUBBISH, np.uint8)  # a card's is not cleared
    return driver.MemoryPointer(
        None, ctypes.c_void_p(memory.ctypes.data), size, owner=SimpleNamespace(kept=memory)
    )


def _for_the_processor(text):
    """Return a kernel's LLVM code without the parts that only a GPU knows.

    Local arrays are filled with rubbish, so that a read before the first write changes the result.
    """
    assert not re.search(r'lmem.*" = alloca .*\]$', text, re.MULTILINE), (
        "only a GPU minds an array that is not aligned"
    )
    text = re.sub(r"^(target |!nvvm).*|llvm\.nvvm\.read\.ptx\.", "", text, flags=re.MULTILINE)
    size = r"ptrtoint (ptr getelementptr (\2, ptr null, i32 1) to i64)"
    spoilt = rf"\g<0>\n call void @llvm.memset.p0.i64(ptr \1, i8 {_RUBBISH}, i64 {size}, i1 false)"
    return re.sub(r"(%\S+) = alloca (\[.*\]), align \d+", spoilt, text)


@cache
def _load(library):
    loaded.append((library.get_asm_str(), library.get_cubin()))
    machine = llvm.Target.from_default_triple().create_target_machine(opt=0, jit=True)
    whole = llvm.parse_assembly(_READ_REGISTERS)
    for text in dict.fromkeys(library.llvm_strs):
        whole.link_in(llvm.parse_assembly(_for_the_processor(text)))
    engine = llvm.create_mcjit_compiler(whole, machine)
    engine.finalize_object()
    return SimpleNamespace(
        kernel=(engine, library._entry_name), module=SimpleNamespace(initialized=True)
    )


def _launch(stream, config, kernel, *arguments):
    engine, name = kernel
    thread, block, size = (
        ctypes.c_int32.from_address(engine.get_global_value_address(each)) for each in REGISTERS
    )
    typed = [
        {bool: ctypes.c_bool, int: ctypes.c_int64}.get(type(each), lambda it: it)(each)
        for each in arguments
    ]
    run = ctypes.CFUNCTYPE(None, *map(type, typed))(engine.get_function_address(name))
    launched.append([each.value for each in typed[:2]])
    with _ONE_AT_A_TIME:
        size.value = config.block[0]
        for block.value in range(config.grid[0]):
            for thread.value in range(size.value):
                run(*typed)
