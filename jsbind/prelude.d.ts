// Types for frepl scripts, from `frepl types`.
//
// TypeScript has no operator overloading, and says that `a * b` is a number and `a < b` a boolean.
// So here a Tensor is a number too, and numbers and booleans have a tensor's members: `(a * b).sum()`
// and `t[i]` check, at the price that `(1).sum()` does. Two things still do not check: `v += x` on a
// const (declare it with let), and `&` or `|` between comparisons (write fr.and and fr.or).

type Tensor = frepl.Tensor;
interface Number extends frepl.TensorMembers {}
interface Boolean extends frepl.TensorMembers {}

interface Performance { now(): number }
declare var performance: Performance;
declare var console: Console;
declare var require: {(path: string): any; main: unknown};
declare var module: {exports: any};
declare var exports: any;
declare function structuredClone<T>(value: T): T;
declare var __dirname: string;
declare var __filename: string;

declare namespace frepl {
  type Tensor = number & TensorMembers;
  interface TensorMembers { [index: number]: Tensor }
  type TypedArray = Float32Array | Float64Array | Int32Array | Uint32Array | Int16Array | Uint16Array | Int8Array | Uint8Array | Uint8ClampedArray;
  type Data = number | boolean | ArrayLike<Data> | ArrayBufferView | HostArray;
  interface Vertex {
    tile: number; replica: number; worker: number; workers: number;
    shapes: Record<string, number[]>;
    random(): number;
  }
  interface CodeletLiteral {
    fields: Record<string, string>;
    compute(fields: Record<string, TypedArray>, params: any, vertex: Vertex): unknown;
    multi?: boolean;
    flops?(fields: Record<string, TypedArray>, params: any): number;
    cycles?(fields: Record<string, TypedArray>, params: any): number;
  }
}
