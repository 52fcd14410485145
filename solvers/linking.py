"""Compiling each function no further, and no more often, than a kernel needs.

Numba optimises every function together with all that it calls, and makes machine code for it. A helper four calls deep
would go through that five times. Here it is only simplified, and the kernel that links it does the rest, once.
"""

from types import SimpleNamespace
from typing import Any

from numba.core import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes, WithLifting

_UNUSED_PASSES = InlineClosureLikes, NopythonRewrites, WithLifting
"""Kernels have no closures, array expressions or `with` blocks."""


class _KernelLibrary(JITCodeLibrary):
    """Without the passes that prune reference counts, of which kernels have none."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                builder = self._codegen._pass_builder(opt=1)
                builder.getFunctionPassManager().run(function, builder)

    def _optimize_final_module(self) -> None:
        builder = self._codegen._pass_builder()
        builder.getModulePassManager().run(self._final_module, builder)


class _HelperLibrary(_KernelLibrary):
    @property
    def codegen(self) -> Any:
        """With no machine code, there is no environment to set."""
        return SimpleNamespace(set_env=lambda *_: None)

    def add_ir_module(self, module: Any) -> None:
        """LLVM takes far longer over one huge function than over its parts, so only what asks for it is inlined."""
        for function in module.functions:
            is_ours = function.name.startswith("_ZN7solvers") and not function.is_declaration
            if is_ours and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class KernelCompiler(Compiler):
    library = _KernelLibrary

    def define_pipelines(self) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        self.state.library.enable_object_caching()
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0] not in _UNUSED_PASSES]
        pipeline.finalize()
        return [pipeline]


class _HelperCompiler(KernelCompiler):
    library = _HelperLibrary


class Helper(CPUDispatcher):
    """A function that only kernels call. Numba would compile it again for each constant that it is given."""

    def __init__(self, function: Any, options: dict[str, Any], inlined: bool) -> None:
        # Left unsaid, `forceinline` would be inherited from the caller.
        bare = {"forceinline": inlined, "nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        super().__init__(function, targetoptions=options | bare, pipeline_class=_HelperCompiler)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)
