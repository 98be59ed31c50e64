import assert from "node:assert/strict";
import { LoroDoc } from "loro-crdt";

const [ours, theirs, loaded] = [new LoroDoc(), new LoroDoc(), new LoroDoc()];
for (let i = 0; i < 100; i++) {
  ours.getText("t").insert(i, "x");
  ours.getList("l").push({ i });
  ours.commit();
  theirs.getMap("m").set(`k${i}`, i);
  theirs.getText("t").insert(0, "y");
}
theirs.import(ours.export({ mode: "update" }));
loaded.import(theirs.export({ mode: "snapshot" }));
assert.equal(loaded.toJSON().t.length, 200);
