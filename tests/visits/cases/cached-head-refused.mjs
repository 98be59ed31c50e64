// As cached-by-exact-name, on a host that takes no HEAD request.
import byName from "./cached-by-exact-name.mjs";

export default { ...byName, host: { ...byName.host, refuse: (_, { method }) => method === "HEAD" && [405] } };
