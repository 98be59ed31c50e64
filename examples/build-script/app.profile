{"format":"hints-profile","version":1,"code":{"sha256":"89afed4a7b9c03f46ac02c3cc7337a4e8d4387d12227b5f3c3e03ec697150708","imported_functions":0,"functions":3},"instances":1,"called":[
{"function":2,"calls":1,"instructions":10001,"branches":[[21,999,1]],"call_sites":[[9,1000,[]]]},
{"function":1,"calls":1000,"instructions":7000,"branches":[[6,0,1000]]}
]}
