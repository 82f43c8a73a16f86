/* ctperf.crypto._wiped: memory that is zeroed when its last reference goes.
 *
 * cffi can do that only by calling back into Python, which costs more than the rest of a wrapper.
 */
#include <Python.h>
#include <ctperf/wipe.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    PyVarObject head; /* with the number of bytes */
    max_align_t bytes[];
} memory;

static PyTypeObject *memory_type;

static void release(PyObject *self) {
    ctp_wipe(((memory *)self)->bytes, (size_t)Py_SIZE(self));
    PyObject_Free(self);
    Py_DECREF(memory_type);
}

static int expose(PyObject *self, Py_buffer *view, int flags) {
    return PyBuffer_FillInfo(view, self, ((memory *)self)->bytes, Py_SIZE(self), 0, flags);
}

static PyObject *allocate(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                          Py_ssize_t count) {
    if (count != 2) {
        return PyErr_Format(PyExc_TypeError, "allocate takes a size and the first bytes");
    }
    Py_buffer content;
    const Py_ssize_t size = PyLong_AsSsize_t(arguments[0]);
    if (PyErr_Occurred() || PyObject_GetBuffer(arguments[1], &content, PyBUF_SIMPLE) < 0) {
        return NULL;
    }
    const int fits = content.len <= size && size <= INT_MAX;
    PyObject *self = fits ? PyType_GenericAlloc(memory_type, size)
                          : PyErr_Format(PyExc_ValueError, "%zd bytes in %zd", content.len, size);
    if (self) {
        memcpy(((memory *)self)->bytes, content.buf, (size_t)content.len);
    }
    PyBuffer_Release(&content);
    return self;
}

static PyObject *drain(PyObject *Py_UNUSED(module), PyObject *source) {
    Py_buffer view;
    if (PyObject_GetBuffer(source, &view, PyBUF_WRITABLE) < 0) {
        return NULL;
    }
    PyObject *copy = PyBytes_FromStringAndSize(view.buf, view.len);
    ctp_wipe(view.buf, (size_t)view.len);
    PyBuffer_Release(&view);
    return copy;
}

PyMODINIT_FUNC PyInit__wiped(void) {
    static PyType_Slot slots[] = {{Py_tp_dealloc, release}, {Py_bf_getbuffer, expose}, {0}};
    static PyType_Spec spec = {
        .name = "ctperf.crypto._wiped.Memory",
        .basicsize = sizeof(memory),
        .itemsize = 1,
        .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
        .slots = slots,
    };
    static PyMethodDef functions[] = {
        {"allocate", (PyCFunction)(void (*)(void))allocate, METH_FASTCALL, NULL},
        {"drain", drain, METH_O, NULL},
        {0},
    };
    static PyModuleDef definition = {
        PyModuleDef_HEAD_INIT,
        .m_name = "ctperf.crypto._wiped",
        .m_size = -1,
        .m_methods = functions,
    };
    memory_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return memory_type ? PyModule_Create(&definition) : NULL;
}
