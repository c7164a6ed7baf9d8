// The structured clone algorithm of HTML. Objects that are shared or circular in the original are so in the copy.
(function structuredClone(original, isForeign) {
  const copies = new Map();
  const errorClasses = {EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError};

  function refuse(what) {
    throw Object.assign(new Error(`${what} cannot be cloned`), {name: "DataCloneError"});
  }

  // The copy of an object, without the values that it holds.
  function shell(value, kind) {
    if (ArrayBuffer.isView(value)) {
      return new globalThis[kind](clone(value.buffer), value.byteOffset, value.length ?? value.byteLength);
    }
    switch (kind) {
      case "Object": return {};
      case "Array": return new Array(value.length);
      case "Map": return new Map();
      case "Set": return new Set();
      case "ArrayBuffer": return value.slice(0);
      case "Date": return new Date(value.getTime());
      case "RegExp": return new RegExp(value.source, value.flags);
      case "Error": return new (errorClasses[value.name] ?? Error)(value.message);
      case "Boolean": case "Number": case "String": case "BigInt": return Object(value.valueOf());
      default: return refuse(`a ${kind}`);
    }
  }

  function clone(value) {
    if (typeof value === "function" || typeof value === "symbol") refuse(`a ${typeof value}`);
    if (typeof value !== "object" || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    if (isForeign(value)) refuse("a tensor, or another of frepl's objects,");

    const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
    const copy = shell(value, kind);
    copies.set(value, copy);
    if (kind === "Map") {
      for (const [key, item] of value) copy.set(clone(key), clone(item));
    } else if (kind === "Set") {
      for (const item of value) copy.add(clone(item));
    } else if (kind === "Object" || kind === "Array") {
      for (const key of Object.keys(value)) {
        // Assigning would take the key "__proto__" for the prototype.
        const property = {value: clone(value[key]), writable: true, enumerable: true, configurable: true};
        Object.defineProperty(copy, key, property);
      }
    } else if (kind === "Error" && "cause" in value) {
      copy.cause = clone(value.cause);
    }
    return copy;
  }

  return clone(original);
})
