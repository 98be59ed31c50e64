// After its first result, the page keeps the module's bytes in IndexedDB. The visitor returns after a deploy of a new
// module, and again after a rollback to the plain site.
import { storing } from "../shared.mjs";

const setUp = `
  const resultOf = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const opening = indexedDB.open("app");
  opening.onupgradeneeded = () => opening.result.createObjectStore("modules");
  const database = await resultOf(opening);
  const store = () => database.transaction("modules", "readwrite").objectStore("modules");
  const load = () => resultOf(store().get("wasm"));`;

export default { ...storing({ setUp, save: `await resultOf(store().put(bytes, "wasm"));` }), split: "never" };
