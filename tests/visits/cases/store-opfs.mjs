// After its first result, the page writes the module's bytes to the origin's private file system. The visitor returns
// after a deploy of a new module, and again after a rollback to the plain site.
import { storing } from "../shared.mjs";

const setUp = `
  const folder = await navigator.storage.getDirectory();
  const read = async (handle) => (await handle.getFile()).arrayBuffer();
  const load = () => folder.getFileHandle("module").then(read, () => undefined);`;

const save = `{
  const writer = await (await folder.getFileHandle("module", { create: true })).createWritable();
  await writer.write(bytes);
  await writer.close();
}`;

export default { ...storing({ setUp, save }), split: "never" };
