/* The stacks of the threads that an implementation starts. Linked only if it calls pthread_create.
 *
 * A thread holds a place from its creation until it is joined, and each place counts with the
 * deepest stack that it has had. So the figure does not depend on how threads are scheduled. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "port.h"

#define PLACES      1024
#define PAINT_SLACK 512 /* below the painter's own frame */

static struct place {
    int is_taken;
    pthread_t thread;
    void *(*start)(void *), *argument;
    uint8_t fill, *bottom, *top; /* while it runs, if it is painted */
    size_t deepest;
} places[PLACES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void measure(struct place *place) {
    const uint8_t *at = place->bottom;
    while (at < place->top && *at == place->fill) {
        at++;
    }
    if ((size_t)(place->top - at) > place->deepest) {
        place->deepest = (size_t)(place->top - at);
    }
}

static void finish(void *place) {
    pthread_mutex_lock(&lock);
    measure(place);
    ((struct place *)place)->bottom = ((struct place *)place)->top = NULL;
    pthread_mutex_unlock(&lock);
}

static void paint(struct place *place, uint8_t *top) {
    pthread_attr_t attributes;
    void *bottom;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
        pthread_mutex_lock(&lock);
        memset(bottom, place->fill, (size_t)(top - PAINT_SLACK - (uint8_t *)bottom));
        place->bottom = bottom;
        place->top = top;
        pthread_mutex_unlock(&lock);
    }
}

static void *run_painted(void *argument) {
    struct place *place = argument;
    void *result;
    paint(place, __builtin_frame_address(0));
    pthread_cleanup_push(finish, place);
    result = place->start(place->argument);
    pthread_cleanup_pop(1);
    return result;
}

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __real_pthread_join(pthread_t, void **);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument) {
    if (!pqrig_current || !(pqrig_current->flags & PQRIG_PAINT)) {
        return __real_pthread_create(thread, attributes, start, argument);
    }
    int status = EAGAIN;
    pthread_mutex_lock(&lock);
    for (struct place *place = places; place < places + PLACES; place++) {
        if (!place->is_taken) {
            place->start = start;
            place->argument = argument;
            place->fill = (uint8_t)pqrig_current->fill;
            status = __real_pthread_create(thread, attributes, run_painted, place);
            place->is_taken = status == 0;
            place->thread = *thread;
            break;
        }
    }
    pthread_mutex_unlock(&lock);
    return status;
}

int __wrap_pthread_join(pthread_t thread, void **result) {
    int status = __real_pthread_join(thread, result);
    pthread_mutex_lock(&lock);
    for (struct place *place = places; status == 0 && place < places + PLACES; place++) {
        place->is_taken &= !pthread_equal(place->thread, thread);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

size_t pqrig_thread_stacks(void) {
    size_t total = 0;
    pthread_mutex_lock(&lock);
    for (struct place *place = places; place < places + PLACES; place++) {
        measure(place);
        total += place->deepest;
        place->is_taken &= place->top != NULL || !place->deepest; /* one that ended detached */
        place->deepest = 0;
    }
    pthread_mutex_unlock(&lock);
    return total;
}
