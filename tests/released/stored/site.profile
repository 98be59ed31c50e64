{"format":"hints-profile","version":2,"pages":[{"path":"index.html","requests":[{"url":"/app.js","file":"app.js","destination":"script"},{"url":"/app.wasm","file":"app.wasm","destination":"empty","by":"fetch","thread":{"kind":"page"}}]}],"modules":[
{"file":"app.wasm","sha256":"c4c418775acf9ccec97afec8f7a08d276f9a5ae98781e779379315c03018b7cc","bytes":50,"compiles":[{"api":"instantiateStreaming","thread":{"kind":"page"}}],"code":{"sha256":"77a004219c1fa1ef50e0175fcead222867bc22fed1ef7428b37b180100c7c559","imported_functions":0,"functions":2},"instances":1,"called":[
{"function":0,"calls":1,"instructions":1}
]}
]}
