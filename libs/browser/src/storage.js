// One origin's storage, in the form of Playwright's storage state.
(() => {
  /**
   * @typedef {{ name: string, value: string }} Item
   * @typedef {{ keyPath?: string, keyPathArray?: string[] }} Keyed
   * @typedef {Keyed & { name: string, multiEntry: boolean, unique: boolean }} Index
   * @typedef {{ key?: any, keyEncoded?: any, value?: any, valueEncoded?: any }} Entry
   * @typedef {Keyed & { name: string, autoIncrement: boolean, indexes: Index[], records: Entry[] }} Store
   * @typedef {{ name: string, version: number, stores: Store[] }} Database
   * @typedef {{ origin: string, localStorage?: Item[], sessionStorage?: Item[], indexedDB?: Database[] }} Saved
   */

  /** @type {Record<string, new (buffer: ArrayBuffer) => ArrayBufferView>} */
  const VIEWS = {
    i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array,
    ui32: Uint32Array, f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array,
  };

  /** @param {ArrayBufferView} view */
  const toBase64 = ({ buffer, byteOffset, byteLength }) =>
    btoa(Array.from(new Uint8Array(buffer, byteOffset, byteLength), (byte) => String.fromCharCode(byte)).join(""));

  /** @param {string} text */
  const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer;

  /** @param {any} value @returns {any} */
  const encode = (value) => {
    if (value === undefined || value === null || (typeof value === "number" && !Number.isFinite(value))) {
      return { v: String(value) };
    }
    if (typeof value === "bigint") return { bi: String(value) };
    if (typeof value !== "object") return value;
    if (value instanceof Date) return { d: value.toJSON() };
    if (value instanceof ArrayBuffer) return { ab: { b: toBase64(new Uint8Array(value)) } };
    if (ArrayBuffer.isView(value)) {
      return { ta: { b: toBase64(value), k: Object.keys(VIEWS).find((kind) => value instanceof VIEWS[kind]) ?? "ui8" } };
    }
    if (value instanceof Map) return { map: encode([...value]) };
    if (value instanceof Set) return { set: encode([...value]) };
    if (Array.isArray(value)) return { a: value.map(encode) };
    return { o: Object.entries(value).map(([k, inner]) => ({ k, v: encode(inner) })) };
  };

  /** @param {any} value @returns {any} */
  const decode = (value) => {
    if (typeof value !== "object" || value === null) return value;
    if ("v" in value) return value.v === "null" ? null : value.v === "undefined" ? undefined : Number(value.v);
    if ("bi" in value) return BigInt(value.bi);
    if ("d" in value) return new Date(value.d);
    if ("ab" in value) return fromBase64(value.ab.b);
    if ("ta" in value) return new VIEWS[value.ta.k](fromBase64(value.ta.b));
    if ("map" in value) return new Map(decode(value.map));
    if ("set" in value) return new Set(decode(value.set));
    if ("a" in value) return value.a.map(decode);
    return Object.fromEntries((value.o ?? []).map((/** @type {{ k: string, v: any }} */ { k, v }) => [k, decode(v)]));
  };

  /** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
  const done = (request) =>
    new Promise((resolve, reject) => {
      request.addEventListener("success", () => resolve(request.result));
      request.addEventListener("error", () => reject(request.error));
    });

  /** @param {string | string[] | null} path @returns {Keyed} */
  const keyed = (path) => (Array.isArray(path) ? { keyPathArray: path } : { keyPath: path ?? undefined });

  /** @param {IDBObjectStore} store @returns {Promise<Store>} */
  const saveStore = async (store) => {
    const indexes = [...store.indexNames].map((name) => {
      const { keyPath, multiEntry, unique } = store.index(name);
      return { name, multiEntry, unique, ...keyed(keyPath) };
    });
    const [keys, values] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
    const records = values.map((value, at) => ({
      keyEncoded: store.keyPath === null ? encode(keys[at]) : undefined,
      valueEncoded: encode(value),
    }));
    return { name: store.name, autoIncrement: store.autoIncrement, ...keyed(store.keyPath), indexes, records };
  };

  /** @param {IDBDatabaseInfo} info @returns {Promise<Database>} */
  const saveDatabase = async ({ name = "" }) => {
    const database = await done(indexedDB.open(name));
    const open = (/** @type {string} */ store) => database.transaction(store).objectStore(store);
    const stores = await Promise.all([...database.objectStoreNames].map(open).map(saveStore));
    database.close();
    return { name, version: database.version, stores };
  };

  /** @param {Database} saved */
  const restoreDatabase = async ({ name, version, stores }) => {
    const opening = indexedDB.open(name, version);
    opening.addEventListener("upgradeneeded", () => {
      for (const { name, autoIncrement, keyPath, keyPathArray, indexes, records } of stores) {
        const store = opening.result.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
        for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
        for (const { key, keyEncoded, value, valueEncoded } of records) {
          store.put(value ?? decode(valueEncoded), key ?? decode(keyEncoded));
        }
      }
    });
    (await done(opening)).close();
  };

  /** @param {Storage} storage */
  const items = (storage) =>
    Array.from({ length: storage.length }, (_, at) => storage.key(at) ?? "").map((name) => ({
      name,
      value: storage.getItem(name) ?? "",
    }));

  return {
    /** @returns {Promise<Saved | null>} */
    async save() {
      if (!self.origin.startsWith("http")) return null;
      return {
        origin: self.origin,
        localStorage: items(localStorage),
        sessionStorage: items(sessionStorage),
        indexedDB: await Promise.all((await indexedDB.databases()).map(saveDatabase)),
      };
    },

    /** @param {Saved} saved */
    async restore(saved) {
      for (const { name, value } of saved.localStorage ?? []) localStorage.setItem(name, value);
      for (const { name, value } of saved.sessionStorage ?? []) sessionStorage.setItem(name, value);
      await Promise.all((saved.indexedDB ?? []).map(restoreDatabase));
    },

    /** An empty document that the page asks for itself keeps its origin, and its process. */
    leave: () => location.replace("about:blank"),

    wipe() {
      sessionStorage.clear();
      window.name = "";
    },
  };
})();
