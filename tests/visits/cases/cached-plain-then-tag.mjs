// A visitor has the plain glue and module cached when the first optimized release is deployed, whose loader has a tag.
// The visitor then reloads once more, with the manifest in the cache too.
import { allButThePage, returnAfterDeploy } from "../shared.mjs";
import withTag from "./cached-by-exact-name-tag.mjs";

export default {
  ...withTag,
  host: { cache: allButThePage },
  async steps(tools) {
    tools.host.deploy(tools.host.plain.site);
    return [...(await returnAfterDeploy(tools)), await tools.open()];
  },
};
