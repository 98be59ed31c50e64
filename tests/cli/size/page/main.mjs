// Uses the pages that html.rs wrote, as a person would. Usage: main.mjs PACKAGE_JSON FOLDER
import "./treemap.mjs";
import "./facts.mjs";
import "./address.mjs";
import "./finding.mjs";
import "./reach.mjs";
import "./changes.mjs";
import "./history.mjs";
import "./filter.mjs";
