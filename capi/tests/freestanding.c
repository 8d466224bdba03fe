/* A host with no C library. It compiles one program and gives 0 if the words are right.
 *
 * .ci/driver links it with -nostdlib, which shows that the library needs nothing else, and then with the
 * system's start-up code, to run it.
 */

#include <r300c.h>

static _Alignas(64) unsigned char heap[4 << 20];
static size_t used, live;

void *r300c_host_allocate(size_t size, size_t alignment) {
    size_t start = (used + alignment - 1) & ~(alignment - 1);
    if (start > sizeof heap || size > sizeof heap - start)
        return NULL;
    used = start + size;
    live += size;
    return heap + start;
}

void r300c_host_free(void *pointer, size_t size, size_t alignment) {
    (void)pointer, (void)alignment;
    live -= size;
}

void r300c_host_abort(const char *message) {
    (void)message;
    __builtin_trap();
}

/* Rust's prebuilt libraries for a hosted target name this, but nothing unwinds. */
void _Unwind_Resume(void *exception) {
    (void)exception;
    __builtin_trap();
}

/* What every freestanding C compiler expects of its host too. */

void *memmove(void *to, const void *from, size_t size) {
    unsigned char *out = to;
    const unsigned char *in = from;
    for (size_t i = 0; i < size; i++) {
        size_t at = out < in ? i : size - 1 - i;
        out[at] = in[at];
    }
    return to;
}

void *memcpy(void *to, const void *from, size_t size) {
    return memmove(to, from, size);
}

void *memset(void *to, int byte, size_t size) {
    while (size--)
        ((unsigned char *)to)[size] = (unsigned char)byte;
    return to;
}

int memcmp(const void *a, const void *b, size_t size) {
    const unsigned char *left = a, *right = b;
    for (size_t i = 0; i < size; i++)
        if (left[i] != right[i])
            return left[i] - right[i];
    return 0;
}

int bcmp(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size);
}

size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

int main(void) {
    static const char text[] = "MUL output[0], input[0], const[0]";
    static const float quarter[] = {0.25f, 0.25f, 0.25f, 0.25f};
    const r300c_options options = {.target = R300C_TARGET_R300};
    const r300c_draw_values values = {.uniforms = quarter, .uniform_count = 1};
    r300c_program *program;
    r300c_compiler *compiler;
    r300c_shader *shader;
    uint32_t words[64];
    size_t length;
    if (r300c_program_parse(text, sizeof text - 1, R300C_FORMAT_ANY, &program, NULL) ||
        r300c_compiler_new(&compiler, NULL) || r300c_compile(compiler, program, &options, &shader, NULL))
        return 1;

    size_t used_before_upload = used;
    if (r300c_shader_packets(shader, words, 64, &length, NULL) || words[0] != 0x00001180 ||
        r300c_shader_constants(shader, &values, words, 64, &length, NULL) || length != 5 || words[4] != 0x3d0000)
        return 2;
    if (used != used_before_upload)
        return 3;

    r300c_shader_free(shader);
    r300c_compiler_free(compiler);
    r300c_program_free(program);
    return live ? 4 : 0;
}
