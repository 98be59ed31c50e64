// The network goes after the rest has arrived, and the page then calls a cold function.
import { USUAL_SITE } from "../shared.mjs";

export default {
  split: "must",
  site: USUAL_SITE,
  async steps({ open, later, host }) {
    await open();
    await host.quiet(700);
    host.offline = true;
    return later();
  },
  gives: 111,
};
