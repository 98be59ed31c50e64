{"format":"hints-profile","version":2,"pages":[],"modules":[
{"code":{"sha256":"6b9a5ae8a5ca3e72afe8c98b3887f53a90978899c0c0037d5124acb4a6cdd4de","imported_functions":0,"functions":4},"instances":1,"called":[
{"function":3,"name":"total","calls":1,"instructions":10001,"branches":[[21,999,1]],"call_sites":[[9,1000,[]]],"likeness":"nklaJ0oxbIsAAAAASP4AABoAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADE5gAAAAAAAADp2gAAaMwAGwECkRUJDA"},
{"function":2,"name":"price","calls":1000,"instructions":7000,"branches":[[6,0,1000]],"likeness":"4ysUH0voFVcAAAAASP4AQAB4AAAAAD8AAAAAAAAAMAAABgAAAAAAAAAAAAAAAGUAa14AAAAAAAAAAAAAAAAAEQEB/hsGAg"}
]}
]}
