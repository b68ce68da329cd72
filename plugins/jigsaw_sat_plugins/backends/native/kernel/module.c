/* The Python interface. Arrays arrive as bytes of native 32-bit words, and are copied and checked
 * here, so that the rest of the kernel can trust every index. _kernel.pyi describes the calls. */
#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "kernel.h"

/* Bounds on the input, which keep the kernel's sizes and integer scores from overflowing. */
enum { MAX_WORDS = 1 << 28, MAX_POPULATION = 1 << 22, MAX_PENALTY = 30 };

/* What Python holds of one order of the cells. */
typedef struct {
  PyObject *owner; /* the capsule of the instance */
  Plan plan;
  Packing *packing;     /* or NULL, and then it can only be searched depth first */
  const Method *method; /* if it has a packing */
  Search *search; /* the one that is under way, or NULL */
  Progress progress;
  bool busy; /* another thread is inside, without the GIL */
} Handle;

/* Raises ValueError, unless an exception is already set, and returns NULL. */
static void *refuse(const char *why) {
  if (!PyErr_Occurred()) PyErr_SetString(PyExc_ValueError, why);
  return NULL;
}

/* Returns how many 32-bit words a buffer holds, or NONE if it is none, ragged or too long. */
static u32 word_count(PyObject *bytes) {
  Py_buffer view;
  if (PyObject_GetBuffer(bytes, &view, PyBUF_SIMPLE)) return NONE;
  const Py_ssize_t size = view.len;
  PyBuffer_Release(&view);
  return size % 4 || size / 4 > MAX_WORDS ? NONE : (u32)(size / 4);
}

/* Returns a copy of `bytes` as words. Raises an error and returns NULL unless there are exactly
 * `count`, each below `bound`. */
static u32 *words(PyObject *bytes, u64 count, u64 bound) {
  if (count > MAX_WORDS || word_count(bytes) != count)
    return refuse("an array has the wrong length");
  u32 *copy = malloc((count + 1) * sizeof *copy);
  if (!copy) return (void *)PyErr_NoMemory();
  Py_buffer view;
  if (PyObject_GetBuffer(bytes, &view, PyBUF_SIMPLE)) {
    free(copy);
    return NULL;
  }
  memcpy(copy, view.buf, count * sizeof *copy);
  PyBuffer_Release(&view);
  for (u64 i = 0; i < count; i++)
    if (copy[i] >= bound) {
      free(copy);
      return refuse("a number is out of range");
    }
  return copy;
}

/* Returns the length of the longest list that these offsets mark out, or NONE if they ever fall. */
static u32 longest_list(const u32 *starts, u32 lists) {
  u32 longest = 0;
  for (u32 i = 0; i < lists; i++) {
    if (starts[i + 1] < starts[i]) return NONE;
    if (starts[i + 1] - starts[i] > longest) longest = starts[i + 1] - starts[i];
  }
  return longest;
}

static void instance_free(Instance *p) {
  tile_sets_free(p->sets);
  model_free(p->model);
  FREE_ALL(p->colour, p->kind_of, p->stock, p->mate_start, p->mates, p->domain_start,
           p->domain_tiles, p->domain_of, p->spends_spare, p);
}

static void instance_destroy(PyObject *capsule) {
  instance_free(PyCapsule_GetPointer(capsule, "instance"));
}

static PyObject *engines(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
  PyObject *names = PyList_New(0);
  for (const Engine *engine = ENGINES; names && engine->name; engine++) {
    if (!engine->is_here()) continue;
    PyObject *name = PyUnicode_FromString(engine->name);
    if (!name || PyList_Append(names, name)) Py_CLEAR(names);
    Py_XDECREF(name);
  }
  return names;
}

static PyObject *instance_new(PyObject *Py_UNUSED(module), PyObject *args, PyObject *named) {
  static char *names[] = {"engine", "columns", "colours", "kind_of", "stock", "mates", "domains",
                          "domain_of", "spare", "frame", NULL};
  const char *name;
  int columns, copies, frame, seams, rim, corners;
  PyObject *colour, *kind_of, *stock, *mate_start, *mates, *domain_start, *domain_tiles, *domain_of,
      *spends_spare;
  if (!PyArg_ParseTupleAndKeywords(args, named, "$siOSS(SS)(SS)S(Si)(iiii)", names, &name, &columns,
                                   &colour, &kind_of, &stock, &mate_start, &mates, &domain_start,
                                   &domain_tiles, &domain_of, &spends_spare, &copies, &frame,
                                   &seams, &rim, &corners))
    return NULL;
  const Engine *engine = ENGINES;
  while (engine->name && (strcmp(engine->name, name) || !engine->is_here())) engine++;
  if (!engine->name) return refuse("this processor has no such engine");
  Instance *p = calloc(1, sizeof *p);
  if (!p) return PyErr_NoMemory();
  p->columns = (u32)columns;
  p->engine = engine;
  p->cells = word_count(domain_of);
  p->tiles = word_count(kind_of);
  p->kinds = word_count(stock);
  p->colours = word_count(mate_start) - 1;
  p->domains = word_count(domain_start) - 1;
  bool ok = columns > 0 && p->cells && p->cells % p->columns == 0 && p->kinds && p->colours &&
            (u32)copies < COPIES_LIMIT && (seams | rim | corners) >= 0 &&
            (p->kind_of = words(kind_of, p->tiles, p->kinds)) &&
            (p->stock = words(stock, p->kinds, NONE)) &&
            (p->mate_start = words(mate_start, (u64)p->colours + 1, NONE)) &&
            (p->mates = words(mates, p->mate_start[p->colours], p->colours)) &&
            (p->colour = words(colour, 4 * (u64)p->tiles, p->colours)) &&
            (p->domain_start = words(domain_start, (u64)p->domains + 1, NONE)) &&
            (p->domain_tiles = words(domain_tiles, p->domain_start[p->domains], p->tiles)) &&
            (p->domain_of = words(domain_of, p->cells, p->domains)) &&
            (!word_count(spends_spare) || (p->spends_spare = words(spends_spare, p->tiles, 2))) &&
            longest_list(p->domain_start, p->domains) <= MAX_WORDS / 8 &&
            longest_list(p->mate_start, p->colours) != NONE;
  PyObject *capsule = ok ? PyCapsule_New(p, "instance", instance_destroy) : NULL;
  if (!capsule) {
    instance_free(p);
    return refuse("the arrays describe no board");
  }
  u64 pieces = 0;
  for (u32 kind = 0; kind < p->kinds; kind++) pieces += p->stock[kind];
  p->has_spare = pieces > p->cells;
  p->one_mate = longest_list(p->mate_start, p->colours) <= 1;
  /* A ration too large to count would prune next to nothing. */
  p->budgeted = frame >= 0 && (seams | rim | corners) < RATION_LIMIT;
  p->frame = p->budgeted ? (u32)frame : NONE;
  p->budget = p->budgeted ? BUDGET(seams, rim, corners, copies) : BUDGET(0, 0, 0, copies);
  p->budgeted |= p->spends_spare != NULL;
  return capsule;
}

/* Frees the search that is under way, if any, and keeps the plan. */
static void search_stop(Handle *handle) {
  if (handle->search) handle->search->free(handle->search);
  handle->search = NULL;
}

static void search_free(Handle *handle) {
  search_stop(handle);
  packing_free(handle->packing);
  plan_free(&handle->plan);
  free(handle->progress.board);
  Py_XDECREF(handle->owner);
  free(handle);
}

static void search_destroy(PyObject *capsule) {
  search_free(PyCapsule_GetPointer(capsule, "search"));
}

static PyObject *search_new(PyObject *Py_UNUSED(module), PyObject *args) {
  PyObject *owner, *cells;
  unsigned long long seed;
  const char *method;
  if (!PyArg_ParseTuple(args, "OSKz", &owner, &cells, &seed, &method)) return NULL;
  const Instance *instance = PyCapsule_GetPointer(owner, "instance");
  u32 *order = instance ? words(cells, instance->cells, instance->cells) : NULL;
  if (!order) return NULL;
  Handle *handle = calloc(1, sizeof *handle);
  u32 *visits = calloc(instance->cells, sizeof *visits);
  bool ok = handle && visits, repeats = false;
  for (u32 i = 0; ok && i < instance->cells; i++) repeats |= visits[order[i]]++ > 0;
  if (ok && !repeats) {
    Py_BEGIN_ALLOW_THREADS;
    ok = plan_build(&handle->plan, instance, order, seed);
    if (ok) handle->packing = packing_new(&handle->plan);
    if (handle->packing) handle->method = method_for(handle->packing, method);
    Py_END_ALLOW_THREADS;
  }
  free(order);
  if (!handle) free(visits);
  else handle->progress.board = visits, handle->owner = Py_NewRef(owner);
  PyObject *capsule = ok && !repeats ? PyCapsule_New(handle, "search", search_destroy) : NULL;
  if (capsule)
    return Py_BuildValue("Ns", capsule, handle->method ? handle->method->name : "depth_first");
  if (handle) search_free(handle);
  return ok ? refuse("the order repeats a cell") : PyErr_NoMemory();
}

/* Converts a capsule to its Handle, for PyArg_ParseTuple. Raises an error if another thread is
 * using it. */
static int idle_search(PyObject *capsule, void *result) {
  Handle *handle = *(Handle **)result = PyCapsule_GetPointer(capsule, "search");
  if (handle && handle->busy) refuse("the search is in use by another thread");
  return handle && !handle->busy;
}

/* Discards any earlier search, and forces the first steps to take these tiles. Returns false if it
 * has raised an error. */
static bool reset(Handle *handle, PyObject *tiles, bool counting) {
  const Instance *instance = handle->plan.instance;
  const u32 fixed = word_count(tiles);
  if (fixed > instance->cells) return refuse("the prefix is longer than the board");
  u32 *prefix = words(tiles, fixed, instance->tiles);
  if (!prefix) return false;
  for (u32 depth = 0; depth < instance->cells; depth++)
    handle->plan.steps[depth].forced = depth < fixed ? prefix[depth] : NONE;
  free(prefix);
  search_stop(handle);
  handle->progress = (Progress){.board = handle->progress.board, .counting = counting};
  return true;
}

static PyObject *search_start(PyObject *Py_UNUSED(module), PyObject *args) {
  Handle *handle;
  PyObject *tiles;
  int batched, counting;
  Py_ssize_t merge_bytes;
  if (!PyArg_ParseTuple(args, "O&Sppn", idle_search, &handle, &tiles, &batched, &counting,
                        &merge_bytes))
    return NULL;
  if (batched && !handle->packing) return refuse("this board can't be searched in batches");
  if (merge_bytes < 0 || (merge_bytes && !(batched && counting)))
    return refuse("only a count in batches can merge");
  if (!reset(handle, tiles, counting)) return NULL;
  if (!batched) handle->search = depth_first_new(&handle->plan);
  else if (merge_bytes) handle->search = merging_new(handle->packing, (size_t)merge_bytes);
  else handle->search = handle->method->start(handle->packing);
  return handle->search ? Py_NewRef(Py_None) : PyErr_NoMemory();
}

static PyObject *search_start_beam(PyObject *Py_UNUSED(module), PyObject *args) {
  Handle *handle;
  PyObject *tiles;
  BeamSettings settings;
  unsigned long long seed;
  if (!PyArg_ParseTuple(args, "O&SIIdK", idle_search, &handle, &tiles, &settings.width,
                        &settings.bound, &settings.penalty, &seed))
    return NULL;
  settings.seed = seed;
  if (!settings.width || settings.width > MAX_POPULATION)
    return refuse("the width is out of range");
  if (!(settings.penalty >= 0 && settings.penalty <= MAX_PENALTY))
    return refuse("the penalty is out of range");
  for (u32 depth = 0; depth < handle->plan.instance->cells; depth++)
    if (count_sides(handle->plan.steps[depth].table->known) > 2)
      return refuse("a beam can't take a step with three earlier neighbours");
  if (!reset(handle, tiles, false)) return NULL;
  handle->search = beam_new(&handle->plan, settings);
  return handle->search ? Py_NewRef(Py_None) : PyErr_NoMemory();
}

static PyObject *search_advance(PyObject *Py_UNUSED(module), PyObject *args) {
  Handle *handle;
  unsigned int placements;
  if (!PyArg_ParseTuple(args, "O&I", idle_search, &handle, &placements)) return NULL;
  if (!handle->search) return refuse("the search has not been started");
  Progress *progress = &handle->progress;
  const u64 until = progress->placements + placements;
  Outcome outcome;
  handle->busy = true;
  Py_BEGIN_ALLOW_THREADS;
  outcome = handle->search->advance(handle->search, progress, until);
  Py_END_ALLOW_THREADS;
  handle->busy = false;
  if (outcome == NO_MEMORY) {
    search_stop(handle);
    return PyErr_NoMemory();
  }
  return Py_BuildValue("Oy#KKK", outcome == EXHAUSTED ? Py_True : Py_False,
                       outcome == FOUND ? (const char *)progress->board : NULL,
                       (Py_ssize_t)(handle->plan.instance->cells * sizeof(u32)),
                       (unsigned long long)progress->placements,
                       (unsigned long long)progress->boards[0],
                       (unsigned long long)progress->boards[1]);
}

static PyObject *search_sample(PyObject *Py_UNUSED(module), PyObject *args) {
  Handle *handle;
  int population;
  unsigned long long seed;
  if (!PyArg_ParseTuple(args, "O&iK", idle_search, &handle, &population, &seed)) return NULL;
  if (!handle->packing) return refuse("this board can't be searched in batches");
  if (population < 1 || population > MAX_POPULATION)
    return refuse("the population is out of range");
  const size_t bytes = handle->plan.instance->cells * sizeof(double);
  double *sizes = malloc(bytes);
  bool ok = sizes != NULL;
  handle->busy = true;
  Py_BEGIN_ALLOW_THREADS;
  ok = ok && sample_tree(handle->packing, (u32)population, seed, sizes);
  if (ok && handle->method->resample)
    ok = handle->method->resample(handle->packing, (u32)population, seed, sizes);
  Py_END_ALLOW_THREADS;
  handle->busy = false;
  PyObject *result =
      ok ? PyBytes_FromStringAndSize((char *)sizes, (Py_ssize_t)bytes) : PyErr_NoMemory();
  free(sizes);
  return result;
}

static PyObject *search_look_ahead(PyObject *Py_UNUSED(module), PyObject *args) {
  Handle *handle;
  int widest;
  if (!PyArg_ParseTuple(args, "O&i", idle_search, &handle, &widest)) return NULL;
  if (!handle->packing) return refuse("this board can't be searched in batches");
  if (widest < 1 || widest > MAX_POPULATION) return refuse("the population is out of range");
  const Instance *instance = handle->plan.instance;
  u8 *kept = calloc(instance->cells, instance->tiles);
  const u32 steps = kept ? look_ahead(handle->packing, (u32)widest, kept) : NONE;
  const Py_ssize_t bytes = (Py_ssize_t)steps * instance->tiles;
  PyObject *result =
      steps == NONE ? PyErr_NoMemory() : PyBytes_FromStringAndSize((char *)kept, bytes);
  free(kept);
  return result;
}

static PyObject *order_new(PyObject *Py_UNUSED(module), PyObject *args) {
  PyObject *owner, *start;
  OrderSettings settings;
  unsigned long long seed;
  if (!PyArg_ParseTuple(args, "OSIIdK", &owner, &start, &settings.fixed, &settings.moves,
                        &settings.temperature, &seed))
    return NULL;
  Instance *instance = PyCapsule_GetPointer(owner, "instance");
  if (!instance) return NULL;
  const u32 cells = instance->cells;
  settings.given = word_count(start), settings.seed = seed;
  if (cells > MOST_ORDERED_CELLS) return refuse("this board is too large to order");
  if (settings.fixed > settings.given || settings.given > cells || !(settings.temperature > 0))
    return refuse("a number is out of range");
  if (!instance->model && !(instance->model = model_new(instance))) return PyErr_NoMemory();
  u32 order[MOST_ORDERED_CELLS], *given = words(start, settings.given, cells);
  if (!given) return NULL;
  bool is_taken[MOST_ORDERED_CELLS] = {false}, repeats = false, ok;
  for (u32 i = 0; i < settings.given; i++)
    repeats |= is_taken[order[i] = given[i]], is_taken[given[i]] = true;
  free(given);
  if (repeats) return refuse("the order repeats a cell");
  double sizes[MOST_ORDERED_CELLS];
  Py_BEGIN_ALLOW_THREADS;
  ok = plan_order(instance, settings, order, sizes);
  Py_END_ALLOW_THREADS;
  if (!ok) return PyErr_NoMemory();
  return Py_BuildValue("y#y#", order, (Py_ssize_t)(cells * sizeof *order), sizes,
                       (Py_ssize_t)(cells * sizeof *sizes));
}

static PyObject *refill(PyObject *Py_UNUSED(module), PyObject *args) {
  PyObject *owner, *tiles, *rewards, *delays;
  LnsSettings settings;
  unsigned long long seed;
  if (!PyArg_ParseTuple(args, "OSSSIfK", &owner, &tiles, &rewards, &delays,
                        &settings.width, &settings.gap_penalty, &seed))
    return NULL;
  Instance *instance = PyCapsule_GetPointer(owner, "instance");
  if (!instance) return NULL;
  if (instance->cells > LNS_MOST_CELLS || instance->tiles > LNS_MOST_TILES)
    return refuse("this board is too large for LNS");
  if (!instance->sets && !(instance->sets = tile_sets_new(instance))) return PyErr_NoMemory();
  if (!settings.width || settings.width > WIDEST_LNS) return refuse("the width is out of range");
  if (word_count(rewards) != instance->kinds || word_count(delays) != instance->cells)
    return refuse("an array has the wrong length");
  u32 *board = words(tiles, instance->cells, (u64)instance->tiles + 1);
  if (!board) return NULL;
  settings.rewards = (const float *)PyBytes_AsString(rewards);
  settings.delays = (const float *)PyBytes_AsString(delays);
  settings.seed = seed;
  unsigned long long placements;
  Py_BEGIN_ALLOW_THREADS;
  placements = lns_refill(instance, settings, board);
  Py_END_ALLOW_THREADS;
  PyObject *result =
      placements ? Py_BuildValue("y#K", board, PyBytes_Size(tiles), placements) : PyErr_NoMemory();
  free(board);
  return result;
}

static PyMethodDef methods[] = {
    {"engines", engines, METH_NOARGS, NULL},
    {"instance", (PyCFunction)(void (*)(void))instance_new, METH_VARARGS | METH_KEYWORDS, NULL},
    {"search", search_new, METH_VARARGS, NULL},
    {"start", search_start, METH_VARARGS, NULL},
    {"start_beam", search_start_beam, METH_VARARGS, NULL},
    {"advance", search_advance, METH_VARARGS, NULL},
    {"look_ahead", search_look_ahead, METH_VARARGS, NULL},
    {"sample", search_sample, METH_VARARGS, NULL},
    {"order", order_new, METH_VARARGS, NULL},
    {"refill", refill, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, .m_name = "_kernel", .m_methods = methods};

PyMODINIT_FUNC PyInit__kernel(void) { return PyModule_Create(&definition); }
