// Once bundled, a CommonJS package that is imported lazily has no named exports. This module has.
export { parse, YAMLError } from "yaml";
