/* The structures that IL2CPP compiles into a game. VERSION is that of the metadata, times 100. */
typedef __UINTPTR_TYPE__ uintptr_t;
typedef void (*Pointer)(void);

#define HAS_THUNKS (VERSION == 2450 || VERSION >= 2710)

typedef struct {
  const void *data;
  unsigned attrs : 16, kind : 8;
#if VERSION >= 2720
  unsigned modifiers : 5, by_ref : 1, pinned : 1, value_type : 1;
#define VALUE_TYPE .value_type = 1
#else
  unsigned modifiers : 6, by_ref : 1, pinned : 1;
#define VALUE_TYPE
#endif
} Type;

typedef struct { unsigned count; const Type *const *types; } Arguments;
typedef struct { const void *definition; const Arguments *of_class, *of_method; void *cached; } GenericClass;
typedef struct { int method, class_arguments, method_arguments; } MethodSpec;
typedef struct { unsigned instance; int native; unsigned statics, thread_statics; } Sizes;
typedef struct { unsigned token; Pointer pointer; } Thunk;

typedef struct {
  int spec, pointer, invoker;
#if HAS_THUNKS
  int thunk;
#endif
} GenericMethod;

typedef struct {
  const char *name;
  unsigned pointer_count; const Pointer *pointers;
#if HAS_THUNKS
  unsigned thunk_count; const Thunk *thunks;
#endif
  const int *invokers;
  const void *rest[7];
} Module;

typedef struct {
  int class_count; const GenericClass *const *classes;
  int list_count; const Arguments *const *lists;
#if VERSION < 10800
  int generic_count; const GenericMethod *generics;
#endif
  int type_count; const Type *const *types;
#if VERSION < 10800
  int spec_count; const MethodSpec *specs;
#endif
  int offset_count; const int *const *offsets;
  int size_count; const Sizes *const *sizes;
  uintptr_t usage_count; const void *usages;
} MetadataRegistration;

typedef struct {
#if VERSION < 2420
  unsigned method_count; const Pointer *methods;
#endif
  unsigned wrapper_count; const Pointer *wrappers;
  unsigned generic_count; const Pointer *generics;
#if HAS_THUNKS
  const Pointer *generic_thunks;
#endif
  unsigned invoker_count; const Pointer *invokers;
#if VERSION < 2700
  int attribute_count; const Pointer *attributes;
#endif
  unsigned unresolved_count; const Pointer *unresolved;
#if VERSION == 2910 || VERSION >= 3110
  const Pointer *unresolved_instance, *unresolved_static;
#endif
  unsigned interop_count; const void *interop;
#if VERSION >= 2430
  unsigned factory_count; const void *factories;
#endif
#if VERSION >= 2420
  unsigned module_count; const Module *const *modules;
#endif
} CodeRegistration;

#ifdef __wasm__
__attribute__((import_module("env"), import_name("log"))) void host_log(int);
#else
int _fltused; /* Windows wants it of any code that has floats. */
static volatile int logged;
#define host_log(value) (logged = (value))
#endif

__attribute__((noinline)) void engine_step(int n) { host_log(n); }
