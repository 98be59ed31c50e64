// The browser that WebKitWebDriver starts, as `gjs -m webkit.mjs SCRIPT`. The script runs first in each page.
//
// WebKit's own MiniBrowser will not do: under WebDriver it browses privately, and so has no HTTP cache on the disk.
import Gtk from "gi://Gtk?version=3.0";
import WebKit from "gi://WebKit2?version=4.1";
import { programArgs } from "system";

Gtk.init(null);
const context = WebKit.WebContext.get_default();
const scripts = new WebKit.UserContentManager();
const [frames, time] = [WebKit.UserContentInjectedFrames.TOP_FRAME, WebKit.UserScriptInjectionTime.START];
scripts.add_script(new WebKit.UserScript(programArgs[0], frames, time, null, null));

// Safari has the origin's private file system, which this port leaves off.
const FILE_SYSTEM = ["StorageAPI", "FileSystem", "FileSystemWritableStream", "AccessHandle"];
const settings = new WebKit.Settings();
const features = WebKit.Settings.get_all_features();
for (let index = 0; index < features.get_length(); index++) {
  const feature = features.get(index);
  if (FILE_SYSTEM.includes(feature.get_identifier())) settings.set_feature_enabled(feature, true);
}

function newView() {
  const view = new WebKit.WebView({
    settings,
    web_context: context,
    is_controlled_by_automation: true,
    user_content_manager: scripts,
    website_policies: new WebKit.WebsitePolicies({ autoplay: WebKit.AutoplayPolicy.ALLOW }),
  });
  const frame = new Gtk.Window({ child: view });
  view.connect("close", () => frame.destroy());
  frame.show_all();
  return view;
}

context.set_automation_allowed(true);
context.connect("automation-started", (_, session) => {
  const application = new WebKit.ApplicationInfo();
  application.set_name("visits");
  session.set_application_info(application);
  session.connect("create-web-view", newView);
});
Gtk.main();
