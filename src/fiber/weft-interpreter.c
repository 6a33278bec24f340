/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* SpiderMonkey, and Python since 3.14, catch runaway recursion by comparing the stack pointer with
 * the bounds of the thread's stack. On a fiber the one would skip every signal handler and the
 * other could abort, so their limits move with each switch. Weft links neither. */

#include "config.h"

#include "weft-interpreter-private.h"

int weft_interpreter_found;

#ifdef WEFT_FIND_INTERPRETERS

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include "weft-thread-private.h"

/* GJS's own setting, which SpiderMonkey has no call to read back. */
#define JS_NATIVE_QUOTA ((gsize) 1 << 20)
#define JS_MIN_RESERVE ((gsize) 32 << 10)

#if GLIB_SIZEOF_SIZE_T == 8
#define MANGLED_THREE_SIZES "mmm"
#else
#define MANGLED_THREE_SIZES "jjj"
#endif

#define PYTHON_3_14 0x030e0000UL

/* Python raises for a size below a few of its margins, which needs the GIL. Only the bottom bears
 * on its checks, so a small stack is passed off as this large. */
#define PYTHON_MIN_SIZE ((gsize) 1 << 20)

/* The limits of Python 3.14.0 lie within so many words of the start of a thread state. */
#define PYTHON_LIMITS_REACH 112

typedef struct
{
  gpointer (*get_current) (void);
  gpointer (*get_native_context) (gpointer gjs_context);
  gpointer (*get_runtime) (gpointer context);
  _Bool (*is_own_thread) (gpointer runtime);
  void (*set_quota) (gpointer context, size_t system, size_t trusted, size_t untrusted);
  void (*disable_incremental_gc) (gpointer context);
} Gjs;

typedef struct
{
  int (*is_initialized) (void);
  int (*is_finalizing) (void);
  gpointer (*get_state) (void);
  gpointer (*get_main_interpreter) (void);
  gpointer (*new_state) (gpointer interpreter);
  void (*init_limits) (gpointer state);
  int (*set_protection) (gpointer state, void *bottom, size_t size); /* since 3.14.1 */
  void (*reset_protection) (gpointer state);
} Python;

/* Three neighbouring fields of a thread state. The soft limit is twice as far up as the hard. */
typedef struct
{
  guintptr top;
  guintptr soft;
  guintptr hard;
} PythonLimits;

typedef struct
{
  WeftStack native;
  gpointer gjs_context; /* the last that this thread has seen */
  gboolean owns_gjs_context;
  gssize python_limits_index;
} Thread;

static Gjs *gjs;       /* (atomic) */
static Python *python; /* (atomic) */
static WEFT_THREAD_LOCAL Thread thread;

static const WeftStack *
get_native_stack (void)
{
  pthread_attr_t attributes;

  if (thread.native.top == NULL && pthread_getattr_np (pthread_self (), &attributes) == 0)
    {
      void *bottom;
      size_t size;

      pthread_attr_getstack (&attributes, &bottom, &size);
      pthread_attr_destroy (&attributes);
      thread.native.bottom = bottom;
      thread.native.top = thread.native.bottom + size;
    }

  return thread.native.top != NULL ? &thread.native : NULL;
}

static void
gjs_set_stack (const Gjs *api, const WeftStack *stack)
{
  gpointer current = api->get_current ();
  gsize quota = JS_NATIVE_QUOTA;
  gpointer context;

  if (current == NULL || (current == thread.gjs_context && !thread.owns_gjs_context))
    return;

  context = api->get_native_context (current);
  if (context == NULL)
    return;

  if (current != thread.gjs_context)
    {
      thread.gjs_context = current;
      thread.owns_gjs_context = api->is_own_thread (api->get_runtime (context));
    }
  if (!thread.owns_gjs_context || get_native_stack () == NULL)
    return;

  /* A quota counts down from the top of the thread's stack, and wraps round for a fiber above it.
   * The reserve is for the C functions that the deepest script calls. */
  if (stack != NULL)
    {
      gsize reserve = MAX ((gsize) (stack->top - stack->bottom) / 4, JS_MIN_RESERVE);

      quota = (guintptr) thread.native.top - ((guintptr) stack->bottom + reserve);
    }

  api->set_quota (context, quota, 0, 0);
}

/* Python 3.14.0 has no call that sets the limits, so they are found by what they hold. */
static gssize
python_find_limits (const Python *api, guintptr *state)
{
  const WeftStack *native = get_native_stack ();

  api->init_limits (state);

  for (gssize i = 1; native != NULL && i < PYTHON_LIMITS_REACH; i++)
    {
      PythonLimits *limits = (PythonLimits *) &state[i];

      /* Its top is too high by the size of the thread's guard. */
      if (limits->top >= (guintptr) native->top && (guintptr) native->top > limits->soft &&
          limits->soft > limits->hard && limits->hard > (guintptr) native->bottom)
        return i;
    }

  return -1;
}

static void
python_write_limits (const Python *api, guintptr *state, const WeftStack *stack)
{
  PythonLimits *limits;
  guintptr margin;

  if (thread.python_limits_index == 0)
    thread.python_limits_index = python_find_limits (api, state);
  if (thread.python_limits_index < 0)
    return;

  limits = (PythonLimits *) &state[thread.python_limits_index];
  if (limits->hard == 0)
    api->init_limits (state);
  if (stack == NULL)
    stack = get_native_stack ();

  margin = limits->soft - limits->hard;
  limits->top = (guintptr) stack->top;
  limits->hard = (guintptr) stack->bottom + margin;
  limits->soft = limits->hard + margin;
}

/* None of this needs the GIL: only its own thread reads a state's limits. */
static void
python_set_stack (const Python *api, const WeftStack *stack)
{
  gpointer state;

  if (!api->is_initialized () || api->is_finalizing ())
    return;

  /* A state that a handler made for itself would get the limits of the native stack. This one
   * lasts until Python ends, since to delete it the exiting thread would wait for the GIL. */
  state = api->get_state ();
  if (state == NULL && stack != NULL)
    state = api->new_state (api->get_main_interpreter ());
  if (state == NULL)
    return;

  if (api->set_protection == NULL)
    python_write_limits (api, state, stack);
  else if (stack == NULL)
    api->reset_protection (state);
  else
    api->set_protection (state, stack->bottom,
                         MAX ((gsize) (stack->top - stack->bottom), PYTHON_MIN_SIZE));
}

static Gjs *
gjs_find (void)
{
  /* A plug-in may have loaded GJS with its symbols hidden from the rest of the process. */
  void *library = dlopen ("libgjs.so.0", RTLD_LAZY | RTLD_NOLOAD);
  void *scope = library != NULL ? library : RTLD_DEFAULT;
  Gjs api = {
    dlsym (scope, "gjs_context_get_current"),
    dlsym (scope, "gjs_context_get_native_context"),
    dlsym (scope, "_Z13JS_GetRuntimeP9JSContext"),
    dlsym (scope, "_ZN2js29CurrentThreadCanAccessRuntimeEPK9JSRuntime"),
    dlsym (scope, "_Z22JS_SetNativeStackQuotaP9JSContext" MANGLED_THREE_SIZES),
    dlsym (scope, "_ZN2JS20DisableIncrementalGCEP9JSContext"),
  };

  if (api.get_current == NULL || api.get_native_context == NULL || api.get_runtime == NULL ||
      api.is_own_thread == NULL || api.set_quota == NULL)
    return NULL;

  return g_memdup2 (&api, sizeof api);
}

static Python *
python_find (void)
{
  const unsigned long *version = dlsym (RTLD_DEFAULT, "Py_Version");
  Python api;

  if (version == NULL || *version < PYTHON_3_14)
    return NULL;

  api = (Python){
    dlsym (RTLD_DEFAULT, "Py_IsInitialized"),
    dlsym (RTLD_DEFAULT, "Py_IsFinalizing"),
    dlsym (RTLD_DEFAULT, "PyGILState_GetThisThreadState"),
    dlsym (RTLD_DEFAULT, "PyInterpreterState_Main"),
    dlsym (RTLD_DEFAULT, "PyThreadState_New"),
    dlsym (RTLD_DEFAULT, "_Py_InitializeRecursionLimits"),
    dlsym (RTLD_DEFAULT, "PyUnstable_ThreadState_SetStackProtection"),
    dlsym (RTLD_DEFAULT, "PyUnstable_ThreadState_ResetStackProtection"),
  };

  if (api.is_initialized == NULL || api.is_finalizing == NULL || api.get_state == NULL ||
      api.get_main_interpreter == NULL || api.new_state == NULL ||
      (api.set_protection != NULL ? api.reset_protection == NULL : api.init_limits == NULL))
    return NULL;

  return g_memdup2 (&api, sizeof api);
}

static void
publish (gpointer *slot, gpointer api)
{
  if (api != NULL && g_atomic_pointer_compare_and_exchange (slot, NULL, api))
    g_atomic_int_set (&weft_interpreter_found, TRUE);
  else
    g_free (api);
}

static int
read_load_count (struct dl_phdr_info *info, size_t size, void *count)
{
  *(int *) count = (int) info->dlpi_adds;
  return 1;
}

/* No lock is held here: a library's constructor, which holds the loader's, may run a fiber. */
void
weft_interpreter_look (void)
{
  static int last_count = -1; /* (atomic) */
  int count = 0;

  dl_iterate_phdr (read_load_count, &count);
  if (G_LIKELY (count == g_atomic_int_get (&last_count)))
    return;

  if (g_atomic_pointer_get (&gjs) == NULL)
    publish ((gpointer *) &gjs, gjs_find ());
  if (g_atomic_pointer_get (&python) == NULL)
    publish ((gpointer *) &python, python_find ());

  dlerror ();
  g_atomic_int_set (&last_count, count);
}

void
weft_interpreter_set_stack (const WeftStack *stack)
{
  const Gjs *gjs_api = g_atomic_pointer_get (&gjs);
  const Python *python_api = g_atomic_pointer_get (&python);

  if (gjs_api != NULL)
    gjs_set_stack (gjs_api, stack);
  if (python_api != NULL)
    python_set_stack (python_api, stack);
}

void
weft_interpreter_collect_at_once (void)
{
  const Gjs *api = g_atomic_pointer_get (&gjs);
  gpointer current = api != NULL ? api->get_current () : NULL;
  gpointer context = current != NULL ? api->get_native_context (current) : NULL;

  if (context != NULL && api->disable_incremental_gc != NULL &&
      api->is_own_thread (api->get_runtime (context)))
    api->disable_incremental_gc (context);
}

#else

void
weft_interpreter_collect_at_once (void)
{
}

void
weft_interpreter_look (void)
{
}

void
weft_interpreter_set_stack (const WeftStack *stack)
{
}

#endif
