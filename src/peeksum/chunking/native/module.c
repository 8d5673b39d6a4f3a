/* The Python face of the C code, on the stable ABI. ../_native.pyi lists what it offers. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "ranks.h"
#include "words.h"

/* Giving up the GIL costs more than counting a text shorter than this. */
#define WORTH_RELEASING 4096
#define IDLE_CACHES 4

/* Each call borrows a cache of its own while it holds the GIL, so threads count in parallel without a lock. */
typedef struct {
    PyObject_HEAD
    Cache *idle[IDLE_CACHES];
    size_t idle_count;
    Ranks *ranks;
    Vocabulary *vocabulary;
    bool cut_at_newlines;
} Counter;

static Cache *borrow(Counter *self) { return self->idle_count ? self->idle[--self->idle_count] : cache_new(false); }

static void give_back(Counter *self, Cache *cache) {
    if (self->idle_count < IDLE_CACHES) self->idle[self->idle_count++] = cache;
    else cache_free(cache);
}

static PyThreadState *release_gil(size_t size) { return size >= WORTH_RELEASING ? PyEval_SaveThread() : NULL; }

static void retake_gil(PyThreadState *state) {
    if (state) PyEval_RestoreThread(state);
}

static const uint8_t *utf8(PyObject *text, size_t *size) {
    *size = 0;
    Py_ssize_t length = 0;
    if (!PyUnicode_Check(text)) return (void *)PyErr_Format(PyExc_TypeError, "expected a str, not %R", Py_TYPE(text));
    const char *bytes = PyUnicode_AsUTF8AndSize(text, &length);
    *size = (size_t)length;
    return (const uint8_t *)bytes;
}

static PyObject *new_str(const uint8_t *text, size_t size) {
    return PyUnicode_DecodeUTF8((const char *)text, (Py_ssize_t)size, NULL);
}

static void counter_dealloc(PyObject *object) {
    Counter *self = (Counter *)object;
    PyTypeObject *type = Py_TYPE(object);
    while (self->idle_count) cache_free(borrow(self));
    ranks_free(self->ranks);
    if (self->vocabulary) vocabulary_clear(self->vocabulary);
    free(self->vocabulary);
    PyObject_Free(object);
    Py_DECREF(type);
}

static PyObject *counter_cache_bytes(PyObject *object, PyObject *Py_UNUSED(unused)) {
    Counter *self = (Counter *)object;
    size_t total = 0;
    for (size_t i = 0; i < self->idle_count; i++) total += cache_bytes(self->idle[i]);
    return PyLong_FromSize_t(total);
}

static PyObject *rank_counter_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    const char *file;
    Py_ssize_t size;
    char problem[PROBLEM_SIZE] = "";
    if (!PyArg_ParseTuple(args, "y#", &file, &size)) return NULL;
    Counter *self = (Counter *)PyType_GenericAlloc(type, 0);
    if (!self) return NULL;
    Cache *cache = cache_new(true);
    if (cache) {
        give_back(self, cache);
        self->ranks = ranks_parse((const uint8_t *)file, (size_t)size, cache, problem);
    }
    if (self->ranks) return (PyObject *)self;
    Py_DECREF(self);
    return problem[0] ? PyErr_Format(PyExc_ValueError, "%s", problem) : PyErr_NoMemory();
}

static PyObject *rank_counter_count(PyObject *object, PyObject *argument) {
    Counter *self = (Counter *)object;
    size_t size;
    const uint8_t *text = utf8(argument, &size);
    if (!text) return NULL;
    Cache *cache = borrow(self);
    if (!cache) return PyErr_NoMemory();
    PyThreadState *state = release_gil(size);
    int64_t count = ranks_count(self->ranks, cache, text, size);
    retake_gil(state);
    give_back(self, cache);
    return count == NO_MEMORY ? PyErr_NoMemory() : PyLong_FromLongLong(count);
}

/* A piece is a string and its score, and a merge is a string. */
static bool fill_pieces(Vocabulary *vocabulary, PyObject *pieces) {
    size_t count = (size_t)PyList_Size(pieces), size = 0;
    if (!vocabulary_reserve(vocabulary, count)) return PyErr_NoMemory();
    for (size_t i = 0; i < count; i++) {
        PyObject *string = PyList_GetItem(pieces, (Py_ssize_t)i);
        double score = 0;
        if (string && !vocabulary->merges) {
            PyObject *number = PyList_GetItem(string, 1);
            score = number ? PyFloat_AsDouble(number) : 0;
            string = PyErr_Occurred() ? NULL : PyList_GetItem(string, 0);
        }
        const uint8_t *piece = string ? utf8(string, &size) : NULL;
        if (!piece) return false;
        if (!vocabulary_add(vocabulary, piece, size, score)) return PyErr_NoMemory();
    }
    return true;
}

static bool fill_alphabet(Vocabulary *vocabulary, PyObject *alphabet, PyObject *foreign) {
    PyObject *character, *spelled;
    for (Py_ssize_t at = 0; PyDict_Next(alphabet, &at, &character, &spelled);) {
        size_t size;
        const uint8_t *bytes = utf8(spelled, &size);
        Py_UCS4 code = bytes ? PyUnicode_ReadChar(character, 0) : 0;
        int is_foreign = PyErr_Occurred() ? -1 : PySequence_Contains(foreign, spelled);
        if (is_foreign < 0) return false;
        if (code >= ALPHABET_END || size > 3) continue;
        vocabulary->alphabet[code] = (Spelling){.size = size & 3, .foreign = is_foreign & 1};
        memcpy(vocabulary->alphabet[code].bytes, bytes, size);
    }
    return true;
}

static PyObject *word_counter_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    int cut_at_newlines, merges;
    PyObject *pieces, *alphabet, *foreign;
    if (!PyArg_ParseTuple(args, "ppO!O!O", &cut_at_newlines, &merges, &PyList_Type, &pieces, &PyDict_Type, &alphabet,
                          &foreign))
        return NULL;
    Counter *self = (Counter *)PyType_GenericAlloc(type, 0);
    if (!self) return NULL;
    self->cut_at_newlines = cut_at_newlines;
    Vocabulary *vocabulary = self->vocabulary = calloc(1, sizeof(Vocabulary));
    if (vocabulary) vocabulary->merges = merges;
    if (vocabulary && fill_pieces(vocabulary, pieces) && fill_alphabet(vocabulary, alphabet, foreign))
        return (PyObject *)self;
    Py_DECREF(self);
    return PyErr_Occurred() ? NULL : PyErr_NoMemory();
}

static bool ask(Tally *tally, PyObject *count_words) {
    PyObject *words = PyList_New((Py_ssize_t)tally->asked);
    for (size_t i = 0; words && i < tally->asked; i++) {
        PyObject *word = new_str(tally->questions[i].text, tally->questions[i].size);
        if (!word || PyList_SetItem(words, (Py_ssize_t)i, word)) Py_CLEAR(words);
    }
    PyObject *counts = words ? PyObject_CallFunctionObjArgs(count_words, words, NULL) : NULL;
    for (size_t i = 0; counts && i < tally->asked; i++) {
        PyObject *item = PyList_GetItem(counts, (Py_ssize_t)i);
        size_t count = item ? PyLong_AsSize_t(item) : 0;
        if (PyErr_Occurred()) break;
        tally_answer(tally, i, (int64_t)count);
    }
    Py_XDECREF(words);
    Py_XDECREF(counts);
    return !PyErr_Occurred();
}

static PyObject *word_counter_count(PyObject *object, PyObject *args) {
    Counter *self = (Counter *)object;
    PyObject *count_words, *argument;
    size_t size;
    if (!PyArg_UnpackTuple(args, "count", 2, 2, &count_words, &argument)) return NULL;
    const uint8_t *text = utf8(argument, &size);
    if (!text) return NULL;
    Tally tally = {.at = text, .end = text + size, .cut_at_newlines = self->cut_at_newlines,
                   .vocabulary = self->vocabulary, .cache = borrow(self)};
    if (!tally.cache) return PyErr_NoMemory();
    bool fine = true;
    while (fine && tally.at < tally.end) {
        PyThreadState *state = release_gil(size);
        fine = tally_advance(&tally);
        retake_gil(state);
        if (!fine) PyErr_NoMemory();
        else if (tally.asked) fine = ask(&tally, count_words);
        tally_forget(&tally);
    }
    give_back(self, tally.cache);
    return fine ? PyLong_FromLongLong(tally.total) : NULL;
}

/* Making a str costs more than finding its piece, and most pieces are repeats: the list shares recent ones. */
typedef struct {
    uint64_t low, high;
    PyObject *piece; /* borrowed from the list */
} Recent;

static bool append_piece(PyObject *pieces, Recent *recents, size_t mask, const uint8_t *at, size_t size, bool padded) {
    Recent key = {0, 0, NULL}, *recent = &key;
    if (padded && size < 16) {
        load_prefix(at, size, &key.low, &key.high);
        key.high |= (uint64_t)size << 56;
        recent = recents + (hash_words(key.low, key.high) & mask);
        if (recent->low == key.low && recent->high == key.high) return !PyList_Append(pieces, recent->piece);
    }
    key.piece = new_str(at, size);
    bool fine = key.piece && !PyList_Append(pieces, key.piece);
    Py_XDECREF(key.piece);
    *recent = key;
    return fine;
}

static PyObject *pretokenize(PyObject *Py_UNUSED(module), PyObject *argument) {
    size_t size, capacity = 1;
    const uint8_t *at = utf8(argument, &size);
    if (!at) return NULL;
    while (capacity < size / 16 && capacity < 8192) capacity *= 2;
    Recent *recents = calloc(capacity, sizeof(Recent));
    PyObject *pieces = recents ? PyList_New(0) : PyErr_NoMemory();
    Batch batch;
    for (const uint8_t *end = at + size; pieces && at < end;) {
        at = scan_pieces(at, end, &batch);
        for (size_t i = 0; pieces && i < batch.count; i++) {
            const uint8_t *piece = batch.edges[i];
            size_t length = (size_t)(batch.edges[i + 1] - piece);
            if (!append_piece(pieces, recents, capacity - 1, piece, length, end - piece >= 16)) Py_CLEAR(pieces);
        }
    }
    free(recents);
    return pieces;
}

static PyObject *count_pieces(PyObject *Py_UNUSED(module), PyObject *argument) {
    size_t size, count = 0;
    const uint8_t *at = utf8(argument, &size);
    if (!at) return NULL;
    Batch batch;
    for (const uint8_t *end = at + size; at < end; count += batch.count) at = scan_pieces(at, end, &batch);
    return PyLong_FromSize_t(count);
}

static int add_type(PyObject *module, const char *name, newfunc new, PyMethodDef *methods) {
    PyType_Slot slots[] = {{Py_tp_new, new}, {Py_tp_dealloc, counter_dealloc}, {Py_tp_methods, methods}, {0, NULL}};
    PyType_Spec spec = {name, sizeof(Counter), 0, Py_TPFLAGS_DEFAULT, slots};
    PyObject *type = PyType_FromSpec(&spec);
    int status = type ? PyModule_AddType(module, (PyTypeObject *)type) : -1;
    Py_XDECREF(type);
    return status;
}

/* Python salts the hashes of strings for each process. */
static int seed_hashes(void) {
    static bool seeded;
    if (seeded) return 0;
    PyObject *name = PyUnicode_FromString("peeksum");
    if (!name) return -1;
    hash_seed ^= (uint64_t)PyObject_Hash(name);
    Py_DECREF(name);
    seeded = true;
    return 0;
}

static PyMethodDef rank_methods[] = {
    {"count", rank_counter_count, METH_O, NULL}, {"cache_bytes", counter_cache_bytes, METH_NOARGS, NULL}, {0}};
static PyMethodDef word_methods[] = {
    {"count", word_counter_count, METH_VARARGS, NULL}, {"cache_bytes", counter_cache_bytes, METH_NOARGS, NULL}, {0}};
static PyMethodDef functions[] = {
    {"pretokenize", pretokenize, METH_O, NULL}, {"count_pieces", count_pieces, METH_O, NULL}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_native", .m_size = -1, .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void) {
    PyObject *module = seed_hashes() ? NULL : PyModule_Create(&definition);
    if (module && (add_type(module, "peeksum.chunking._native.RankCounter", rank_counter_new, rank_methods) ||
                   add_type(module, "peeksum.chunking._native.WordCounter", word_counter_new, word_methods)))
        Py_CLEAR(module);
    return module;
}
