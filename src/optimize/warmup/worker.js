// Written by `hints optimize`. This worker takes one message, warms its share of a module's functions, and ends.

function end() {
  postMessage("done");
  close();
}

onmessageerror = end;
onmessage = async ({ data }) => {
  try {
    const step = await prepareWarmUp(data, true);
    while (step());
  } catch {
    // The module runs just as well without a warm-up.
  }
  end();
};
