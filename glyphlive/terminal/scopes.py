"""What the names in a JavaScript syntax tree refer to."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from esprima.nodes import Node as EsprimaNode

Node = Any  # esprima is untyped; a field that a node lacks reads as None

FUNCTIONS = ("FunctionDeclaration", "FunctionExpression", "ArrowFunctionExpression")
_BLOCKS = (
    "BlockStatement", "StaticBlock", "SwitchStatement", "CatchClause", "ClassExpression",
    "ForStatement", "ForInStatement", "ForOfStatement",
)  # fmt: skip
_COMMONJS_PARAMETERS = ("require", "module")  # a top-level `var` of the same name leaves their values
_MAX_HOPS = 7  # aliases and operands followed from one expression; keeps the scan linear


class Origin(NamedTuple):
    """Where a variable's value came from: `value`, then a property for each level of destructuring."""

    value: Node
    scope: "Scope"
    properties: tuple[Node, ...] = ()


class Scope:
    def __init__(self, parent: "Scope | None" = None, *, is_function: bool = True) -> None:
        self.parent = parent
        self.function: Scope = self if is_function or parent is None else parent.function
        self.variables: dict[str, Origin | None] = {}

    def owner(self, name: str) -> "Scope | None":
        scope: Scope | None = self
        while scope and name not in scope.variables:
            scope = scope.parent
        return scope

    def declare(self, pattern: Node, origin: Origin | None = None) -> None:
        self.variables.update(_bindings(pattern, origin))

    def hoist(self, pattern: Node, origin: Origin | None = None) -> None:
        for name, source in _bindings(pattern, origin):
            if self.function.parent or name not in _COMMONJS_PARAMETERS:
                self.function.variables[name] = source


def references(tree: Node, ambient: Collection[str]) -> list[tuple[Node, Scope]]:
    """Every node but labels and plain property names, parents first, each with its finished scope.

    Assigning to an undeclared name makes a variable of it, unless it is one of the `ambient` globals.
    """
    root = Scope()
    found = []
    pending = [(tree, root)]
    while pending:  # not recursive: a long sum is a tree thousands deep
        node, scope = pending.pop()
        found.append((node, scope))
        inner = _enter(node, scope)
        pending.extend((child, inner) for child in reversed(list(_children(node))))
    for node, scope in found:
        if node.type == "AssignmentExpression" and node.operator == "=":
            for name, origin in _bindings(node.left, Origin(node.right, scope)):
                owner = scope.owner(name) or (None if name in ambient else root)
                if owner and not owner.variables.get(name):
                    owner.variables[name] = origin
    return found


def global_path(node: Node, scope: Scope, hops: int = _MAX_HOPS) -> str | None:
    """The global that an expression stands for, through aliases: `p["bind" + "ing"]` is process.binding."""
    if hops == 0:
        return None
    match node.type:
        case "Identifier":
            owner = scope.owner(node.name)
            if owner is None:
                return member_path("globalThis", node.name)
            if origin := owner.variables[node.name]:
                path = global_path(origin.value, origin.scope, hops - 1)
                for step in origin.properties:
                    path = member_path(path, property_name(step, origin.scope))
                return path
        case "MemberExpression":
            path = global_path(node.object, scope, hops - 1)
            return path and member_path(path, property_name(node, scope))
        case "ChainExpression":
            return global_path(node.expression, scope, hops - 1)
    return None


def member_path(path: str | None, name: str | None) -> str | None:
    if path is None or name is None:
        return None
    if path == "globalThis":
        return "globalThis" if name == "global" else name
    return f"{path}.{name}"


def property_name(node: Node, scope: Scope) -> str | None:
    """The key of a member expression or of a property, where it can be known without running anything."""
    key = node.property or node.key
    return key.name if key.type == "Identifier" and not node.computed else constant_text(key, scope)


def constant_text(node: Node, scope: Scope, hops: int = _MAX_HOPS) -> str | None:
    if hops == 0:
        return None
    match node.type:
        case "Literal" if isinstance(node.value, str):
            return node.value[:100]
        case "TemplateLiteral" if not node.expressions:
            return str(node.quasis[0].value.cooked)[:100]
        case "BinaryExpression" if node.operator == "+":
            left = constant_text(node.left, scope, hops - 1)
            right = None if left is None else constant_text(node.right, scope, hops - 1)
            return None if right is None else f"{left}{right}"
        case "Identifier":
            owner = scope.owner(node.name)
            origin = owner.variables[node.name] if owner else None
            if origin and not origin.properties:
                return constant_text(origin.value, origin.scope, hops - 1)
    return None


def _enter(node: Node, scope: Scope) -> Scope:
    """Declares what the node declares, and returns the scope of its children."""
    if node.type == "VariableDeclaration":
        declare = scope.hoist if node.kind == "var" else scope.declare
        for each in node.declarations:
            declare(each.id, each.init and Origin(each.init, scope))
    elif node.type == "ClassDeclaration":
        scope.declare(node.id)
    elif node.type in FUNCTIONS:
        if node.type == "FunctionDeclaration":
            scope.declare(node.id)
            scope.hoist(node.id)
        scope = Scope(scope)
        for pattern in (node.id, *node.params):
            scope.declare(pattern)
        if node.type != "ArrowFunctionExpression":
            scope.variables["arguments"] = None
    elif node.type in _BLOCKS:
        scope = Scope(scope, is_function=node.type == "StaticBlock")
        scope.declare(node.param or node.id)
    return scope


def _bindings(pattern: Node, origin: Origin | None) -> Iterator[tuple[str, Origin | None]]:
    match pattern and pattern.type:
        case "Identifier":
            yield pattern.name, origin
        case "AssignmentPattern":
            yield from _bindings(pattern.left, origin)
        case "RestElement":
            yield from _bindings(pattern.argument, origin)
        case "Property":
            yield from _bindings(
                pattern.value, origin and origin._replace(properties=(*origin.properties, pattern))
            )
        case "ObjectPattern":
            for each in pattern.properties:
                yield from _bindings(each, origin)
        case "ArrayPattern":
            for each in pattern.elements:
                yield from _bindings(each, None)


def _children(node: Node) -> Iterator[Node]:
    if node.type == "MetaProperty":
        return
    for field, value in vars(node).items():
        if isinstance(value, EsprimaNode):
            is_plain_name = field in ("key", "property") and not node.computed
            if not is_plain_name and field not in ("label", "exported"):
                yield value
        elif isinstance(value, list):
            yield from (item for item in value if isinstance(item, EsprimaNode))
