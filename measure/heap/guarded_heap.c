/* A malloc that puts each block between canaries and guard pages. The judge preloads it.
 * It is linked with no C library, so that it suits whichever one the program has. */
#include "guarded_heap.h"

#include <errno.h>
#include <malloc.h>
#include <sched.h>
#include <stddef.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ALIGNMENT = 16,
    CANARY_BYTES = 64,
    /* Each takes two of the 65,530 mappings that Linux allows. Later blocks have canaries only. */
    MOST_GUARDED = 16384,
    BUCKETS = 1 << 12,
    CHUNK_BYTES = 1 << 20,
};

/* Records are kept apart from their blocks, where no overrun reaches them. */
struct block {
    unsigned char *room, *at; /* where it may lie, and where it does */
    size_t room_bytes, size;
    unsigned char canary, guarded, sealed;
    struct block *next; /* in its bucket while it lives, and then in the queue */
};

static struct guarded_heap heap;
static struct block *live[BUCKETS];
/* Freed blocks of one page, the oldest first, and spare records. */
static struct block *queue, **queue_end = &queue, *spare;
static size_t page, guarded_blocks;
static atomic_flag busy = ATOMIC_FLAG_INIT;

static void lock(void) {
    while (atomic_flag_test_and_set_explicit(&busy, memory_order_acquire))
        sched_yield();
}

static void unlock(void) {
    atomic_flag_clear_explicit(&busy, memory_order_release);
}

static uintptr_t round_up(uintptr_t value, size_t unit) {
    return (value + unit - 1) & ~(uintptr_t)(unit - 1);
}

static unsigned char *map(size_t bytes, int protection) {
    void *memory = mmap(0, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? 0 : memory;
}

/* Memory that is never given back. */
static void *carve(size_t bytes) {
    static unsigned char *rest;
    static size_t left;
    bytes = round_up(bytes, ALIGNMENT);
    if (bytes > left) {
        size_t wanted = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        rest = map(wanted, PROT_READ | PROT_WRITE);
        left = rest ? wanted : 0;
        if (!rest)
            return 0;
    }
    left -= bytes;
    rest += bytes;
    return rest - bytes;
}

static struct block *reuse_page(void) {
    struct block *block = queue;
    queue = block->next;
    if (!queue)
        queue_end = &queue;
    if (block->sealed)
        mprotect(block->room, page, PROT_READ | PROT_WRITE);
    block->sealed = 0;
    return block;
}

static struct block *new_room(size_t bytes) {
    struct block *block = spare ? spare : carve(sizeof *block);
    if (!block)
        return 0;
    spare = block->next;
    if (bytes <= page && guarded_blocks >= MOST_GUARDED) {
        bytes += (size_t)2 * CANARY_BYTES;
        *block = (struct block){.room = carve(bytes), .room_bytes = bytes};
        return block->room ? block : 0;
    }
    bytes = round_up(bytes, page);
    unsigned char *region = map(bytes + 2 * page, PROT_NONE);
    if (!region || mprotect(region + page, bytes, PROT_READ | PROT_WRITE) != 0)
        return 0;
    guarded_blocks++;
    *block = (struct block){.room = region + page, .room_bytes = bytes, .guarded = 1};
    return block;
}

static struct block **bucket(const void *at) {
    return &live[((uintptr_t)at >> 12 ^ (uintptr_t)at >> 4) % BUCKETS];
}

static size_t at_most_a_canary(ptrdiff_t bytes) {
    return bytes < CANARY_BYTES ? (size_t)bytes : CANARY_BYTES;
}

static size_t canary_before(const struct block *block) {
    return at_most_a_canary(block->at - block->room);
}

static size_t canary_after(const struct block *block) {
    return at_most_a_canary(block->room + block->room_bytes - block->at - (ptrdiff_t)block->size);
}

/* Even for no bytes, memset makes a masked store, and on a guard page that is very slow. */
static void *fill(void *at, unsigned char byte, size_t bytes) {
    return bytes ? memset(at, byte, bytes) : at;
}

static void place(struct block *block, size_t size, size_t alignment) {
    uintptr_t room = (uintptr_t)block->room, at;
    if (!block->guarded)
        at = round_up(room + CANARY_BYTES, alignment);
    else if (heap.guard_before)
        at = round_up(room, alignment);
    else
        at = (room + block->room_bytes - size) & ~(uintptr_t)(alignment - 1);
    block->at = block->room + (at - room);
    block->size = size;
    block->canary = heap.paint ^ 0xc9; /* it varies, so no stray value equals it every time */
    fill(block->at - canary_before(block), block->canary, canary_before(block));
    fill(block->at + size, block->canary, canary_after(block));
    block->next = *bucket(block->at);
    *bucket(block->at) = block;
}

static void *allocate(size_t size, size_t alignment, unsigned char paint) {
    struct block *block = 0;
    lock();
    page = page ? page : (size_t)sysconf(_SC_PAGESIZE);
    alignment = alignment > ALIGNMENT ? alignment : ALIGNMENT;
    if (size < PTRDIFF_MAX / 2 && alignment < PTRDIFF_MAX / 2) {
        size_t bytes = size + alignment;
        block = bytes <= page && queue ? reuse_page() : new_room(bytes);
    }
    if (block)
        place(block, size, alignment);
    unlock();
    if (!block) {
        errno = ENOMEM;
        return 0;
    }
    /* Room for a larger block is newly mapped, and so zero already. */
    return paint || block->room_bytes <= page ? fill(block->at, paint, size) : block->at;
}

/* By words, since some libraries free thousands of blocks in one call. */
static const unsigned char *first_other(const unsigned char *at, size_t bytes,
                                        unsigned char canary) {
    typedef uint64_t word __attribute__((aligned(1), may_alias));
    const unsigned char *end = at + bytes;
    while (end - at >= 8 && *(const word *)at == canary * UINT64_C(0x0101010101010101))
        at += 8;
    while (at < end && *at == canary)
        at++;
    return at < end ? at : 0;
}

static const unsigned char *first_dead_canary(const struct block *block) {
    size_t before = canary_before(block);
    const unsigned char *dead =
        first_other(block->at + block->size, canary_after(block), block->canary);
    return dead ? dead : first_other(block->at - before, before, block->canary);
}

/* Reporting a fault allocates, so the lock must not be held. */
static void check_canaries(const struct block *block) {
    const unsigned char *dead = first_dead_canary(block);
    if (dead && heap.fault)
        heap.fault("writes byte %td, outside a heap block of %zu bytes", dead - block->at,
                   block->size);
}

static struct block **link_to(const void *at) {
    struct block **link = bucket(at);
    while (*link && (*link)->at != at)
        link = &(*link)->next;
    return link;
}

static void retire(struct block *block) {
    if (block->guarded && block->room_bytes == page) {
        block->sealed = heap.seal_freed && mprotect(block->room, page, PROT_NONE) == 0;
        block->next = 0;
        *queue_end = block;
        queue_end = &block->next;
        return;
    }
    if (block->guarded) {
        munmap(block->room - page, block->room_bytes + 2 * page);
        guarded_blocks--;
    }
    block->next = spare;
    spare = block;
}

void free(void *at) {
    if (!at)
        return;
    int saved = errno;
    lock();
    struct block **link = link_to(at), *block = *link;
    if (block)
        *link = block->next;
    unlock();
    if (!block) {
        if (heap.fault)
            heap.fault("frees what is not a live heap block");
        return;
    }
    check_canaries(block);
    lock();
    retire(block);
    unlock();
    errno = saved;
}

size_t malloc_usable_size(void *at) {
    lock();
    const struct block *block = *link_to(at);
    size_t size = block ? block->size : 0;
    unlock();
    return size;
}

void *malloc(size_t size) {
    return allocate(size, ALIGNMENT, heap.paint);
}

void *calloc(size_t count, size_t size) {
    size_t bytes;
    return allocate(__builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes, ALIGNMENT, 0);
}

void *realloc(void *old, size_t size) {
    void *moved = old && !size ? 0 : allocate(size, ALIGNMENT, heap.paint);
    size_t kept = malloc_usable_size(old);
    if (moved && old)
        memcpy(moved, old, kept < size ? kept : size);
    if (moved || !size)
        free(old);
    return moved;
}

void *memalign(size_t alignment, size_t size) {
    size_t power = ALIGNMENT;
    while (power < alignment && power < PTRDIFF_MAX / 2)
        power *= 2;
    return allocate(size, power, heap.paint);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return memalign(alignment, size);
}

int posix_memalign(void **result, size_t alignment, size_t size) {
    void *at = memalign(alignment, size);
    if (at)
        *result = at;
    return at ? 0 : ENOMEM;
}

void *valloc(size_t size) {
    return memalign((size_t)sysconf(_SC_PAGESIZE), size);
}

void *pvalloc(size_t size) {
    return valloc(round_up(size, (size_t)sysconf(_SC_PAGESIZE)));
}

static void check_live_blocks(void) {
    const struct block *damaged = 0;
    lock();
    for (size_t i = 0; i < BUCKETS; i++)
        for (const struct block *block = live[i]; block; block = block->next)
            damaged = first_dead_canary(block) ? block : damaged;
    unlock();
    if (damaged)
        check_canaries(damaged);
}

static int is_near(const struct block *block, const unsigned char *address) {
    return block->guarded && address >= block->room - page &&
           address < block->room + block->room_bytes + page;
}

/* This runs in a signal handler, and so takes no lock. */
static void explain(const void *faulting_address) {
    const unsigned char *address = faulting_address;
    for (size_t i = 0; i < BUCKETS; i++)
        for (const struct block *block = live[i]; block; block = block->next)
            if (is_near(block, address))
                heap.fault("reads or writes byte %td, outside a heap block of %zu bytes",
                           address - block->at, block->size);
    for (const struct block *block = queue; block; block = block->next)
        if (is_near(block, address))
            heap.fault("uses a heap block of %zu bytes after freeing it", block->size);
}

struct guarded_heap *dhbench_guarded_heap(void) {
    heap.check_live_blocks = check_live_blocks;
    heap.explain = explain;
    return &heap;
}
