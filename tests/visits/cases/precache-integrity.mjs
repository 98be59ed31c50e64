// A service worker's list has the page's digest from the bundler, as Blazor's and Angular's do. The visitor installs
// it, goes offline, and visits again.
import { INSTALLING_PAGE, integrity, precaching } from "../shared.mjs";

export default { ...precaching(integrity(INSTALLING_PAGE)), split: "may" };
