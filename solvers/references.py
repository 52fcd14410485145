"""Passing a large named tuple between helpers by its address.

Numba passes one as all its scalars. For the cost tables those are two hundred, which slows each call, and compiling.
"""

from typing import Any

from numba.core import cgutils, types
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, models, register_model


class _Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"&{target}")

    def field(self, name: str) -> Any:
        """Its type. A named tuple of arrays within stays where it is."""
        kind = self.target[self.target.fields.index(name)]
        holds_arrays = hasattr(kind, "fields") and any(isinstance(each, types.Array) for each in kind)
        return _Reference(kind) if holds_arrays else kind


@register_model(_Reference)
class _Address(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.target).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, kind: _Reference, name: str) -> Any:  # type: ignore[override]
        return kind.field(name) if name in kind.target.fields else None


@lower_getattr_generic(_Reference)
def _read_field(context: Any, builder: Any, kind: _Reference, address: Any, name: str) -> Any:
    within = cgutils.gep_inbounds(builder, address, 0, kind.target.fields.index(name))
    return within if isinstance(kind.field(name), _Reference) else builder.load(within)


def _by_reference(context: Any, value: Any) -> Any:
    return _Reference(value)(value), lambda _, builder, __, given: cgutils.alloca_once_value(builder, given[0])


by_reference: Any = intrinsic(_by_reference)
"""Inside a kernel, a named tuple that reads as before, and lasts until the function that asks for it returns."""
