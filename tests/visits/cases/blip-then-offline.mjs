// Requests for the rest fail for 2 s after the result. The host is then fine for 8 s. Then the network goes, and the
// page calls a cold function.
import { USUAL_SITE } from "../shared.mjs";

export default {
  split: "may",
  site: USUAL_SITE,
  async steps({ open, later, host, sleep }) {
    host.route = (path) => (path.includes(".rest-") ? `${host.root}/missing` : undefined);
    await open();
    await sleep(2000);
    host.route = () => {};
    await sleep(8000);
    host.offline = true;
    return later();
  },
  gives: 111,
};
