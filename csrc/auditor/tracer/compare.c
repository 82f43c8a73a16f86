/* Find every site at which two traces differ.
 *
 * After a branch goes two ways, comparing resumes where the paths must meet again: at the branch's
 * immediate post-dominator in the flow graph that the two traces span. Resuming at the nearest
 * common address instead could pair different turns of a loop, and blame innocent lines.
 *
 * For example, `if (s) work(); table[s];` has the sites A (the branch), B (in work) and C (the
 * load):
 *
 *     s = 0:  A->C       C(table)
 *     s = 1:  A->B  B    C(table + 1)
 *
 * The targets of A differ, so A is reported. Every path from A to the exit passes C, so B is
 * skipped and the comparison resumes at C, whose addresses differ too.
 *
 * Comparing traces to locate leaks is the method of Weiser et al., "DATA: Differential Address
 * Trace Analysis" (USENIX Security 2018). The post-dominators are found as in Cooper, Harvey and
 * Kennedy, "A Simple, Fast Dominance Algorithm" (2001), on the reversed graph.
 */
#include "trace.h"

#include <stdlib.h>

enum { MAX_DEPTH = 4096, CALLERS = 15, DISTINCT_CALLERS = 4 };

/* ---- The flow graph: sites, linked in the order in which one function reaches them ---- */

enum { NONE, EXIT, FIRST_SITE }; /* node numbers */
enum { MAX_NODES = 1 << 20, MAX_EDGES = 1 << 21, BUCKETS = 1 << 18 };

typedef struct {
    uint64_t site;
    uint32_t next_in_bucket, first_out, first_in;
    uint32_t rank;
    uint32_t meeting;    /* its immediate post-dominator, or NONE if it never reaches the exit */
    uint32_t last_noted; /* the latest difference at this site, counting from 1 */
} node;

typedef struct {
    uint32_t from, to, next_out, next_in;
} edge;

typedef struct {
    uint32_t node_count, edge_count;
    bool full;
    uint32_t buckets[BUCKETS], ranked[MAX_NODES], path[MAX_NODES];
    node nodes[MAX_NODES];
    edge edges[MAX_EDGES];
} graph;

typedef struct {
    const event *next, *end;
} reader;

static uint32_t node_of(graph *g, uint64_t site) {
    uint32_t *bucket = &g->buckets[site % (BUCKETS - 5)]; /* the largest prime below */
    for (uint32_t n = *bucket; n != NONE; n = g->nodes[n].next_in_bucket) {
        if (g->nodes[n].site == site) {
            return n;
        }
    }
    if (g->node_count == MAX_NODES) {
        g->full = true;
        return NONE;
    }
    g->nodes[g->node_count] = (node){.site = site, .next_in_bucket = *bucket};
    return *bucket = g->node_count++;
}

static void link_nodes(graph *g, uint32_t from, uint32_t to) {
    if (from == NONE) {
        return;
    }
    for (uint32_t e = g->nodes[from].first_out; e; e = g->edges[e].next_out) {
        if (g->edges[e].to == to) {
            return;
        }
    }
    if (g->edge_count + 1 == MAX_EDGES) {
        g->full = true;
        return;
    }
    uint32_t e = ++g->edge_count;
    g->edges[e] = (edge){from, to, g->nodes[from].first_out, g->nodes[to].first_in};
    g->nodes[from].first_out = g->nodes[to].first_in = e;
}

/* Depths wrap around, here and below: a trace may start or end in the middle of a call. */
static void learn(graph *g, reader r) {
    uint32_t last[MAX_DEPTH] = {NONE};
    unsigned depth = 0;
    for (; r.next < r.end; r.next++) {
        uint32_t n = node_of(g, r.next->site);
        link_nodes(g, last[depth], n);
        last[depth] = n;
        if (kind_of(r.next->site) == EVENT_CALL) {
            depth = (depth + 1) % MAX_DEPTH;
        } else if (kind_of(r.next->site) == EVENT_RETURN) {
            link_nodes(g, n, EXIT);
            last[depth] = NONE;
            depth = (depth - 1) % MAX_DEPTH;
        }
    }
    /* A function that the trace never leaves ends where the trace does. */
    for (depth = 0; depth < MAX_DEPTH; depth++) {
        link_nodes(g, last[depth], EXIT);
    }
}

/* Number the nodes in postorder, searching backwards from the exit. Returns how many it reaches. */
static uint32_t number_nodes(graph *g) {
    uint32_t count = 0, depth = 0;
    g->path[depth++] = EXIT;
    g->nodes[EXIT].rank = UINT32_MAX;
    while (depth > 0) {
        node *top = &g->nodes[g->path[depth - 1]];
        if (!top->first_in) {
            g->ranked[top->rank = ++count] = g->path[--depth];
            continue;
        }
        const edge *in = &g->edges[top->first_in];
        top->first_in = in->next_in;
        if (!g->nodes[in->from].rank) {
            g->nodes[in->from].rank = UINT32_MAX;
            g->path[depth++] = in->from;
        }
    }
    return count;
}

static uint32_t common_post_dominator(const graph *g, uint32_t a, uint32_t b) {
    while (a != b) {
        uint32_t *further = g->nodes[a].rank < g->nodes[b].rank ? &a : &b;
        *further = g->nodes[*further].meeting;
    }
    return a;
}

/* The iteration of Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm", in reverse. */
static void find_post_dominators(graph *g) {
    const uint32_t count = number_nodes(g);
    g->nodes[EXIT].meeting = EXIT;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t rank = count - 1; rank > 0; rank--) {
            node *n = &g->nodes[g->ranked[rank]];
            uint32_t meeting = NONE;
            for (uint32_t e = n->first_out; e; e = g->edges[e].next_out) {
                const uint32_t to = g->edges[e].to;
                if (g->nodes[to].meeting != NONE) {
                    meeting = meeting == NONE ? to : common_post_dominator(g, meeting, to);
                }
            }
            changed |= meeting != n->meeting;
            n->meeting = meeting;
        }
    }
}

/* ---- Walking the two traces ---- */

typedef struct {
    uint64_t site;
    uint64_t callers[CALLERS]; /* addresses of calls, innermost first, then zeros */
    uint64_t earlier;          /* the difference before it at this site, counting from 1 */
} difference;

typedef struct {
    difference *found;
    int count, capacity;
    uint64_t calls[MAX_DEPTH];
    unsigned depth;
} walk;

static void note(walk *w, graph *g, uint64_t site) {
    uint32_t *latest = &g->nodes[node_of(g, site)].last_noted;
    difference fresh = {.site = site, .earlier = *latest};
    for (unsigned i = 0; i < CALLERS && i < w->depth; i++) {
        fresh.callers[i] = w->calls[(w->depth - 1 - i) % MAX_DEPTH];
    }
    for (uint64_t n = *latest; n; n = w->found[n - 1].earlier) {
        if (memcmp(w->found[n - 1].callers, fresh.callers, DISTINCT_CALLERS * sizeof(uint64_t)) ==
            0) {
            return;
        }
    }
    if (w->count < w->capacity) {
        w->found[w->count++] = fresh;
        *latest = (uint32_t)w->count;
    }
}

static void follow_depth(walk *w, uint64_t site) {
    if (kind_of(site) == EVENT_CALL) {
        w->calls[w->depth++ % MAX_DEPTH] = site >> KIND_BITS;
    } else if (kind_of(site) == EVENT_RETURN && w->depth > 0) {
        w->depth--;
    }
}

/* Move to `site` in the current function. Returns false, having left the function, if it ends. */
static bool skip_to(reader *r, uint64_t site) {
    for (long depth = 0; r->next < r->end && depth >= 0; r->next++) {
        if (depth == 0 && r->next->site == site) {
            return true;
        }
        depth += (kind_of(r->next->site) == EVENT_CALL) - (kind_of(r->next->site) == EVENT_RETURN);
    }
    return false;
}

#define NO_SITE UINT64_MAX

static void realign(walk *w, reader *a, reader *b, uint64_t meeting) {
    bool a_met = skip_to(a, meeting), b_met = skip_to(b, meeting);
    if (!a_met || !b_met) {
        if (a_met || b_met) {
            skip_to(a_met ? a : b, NO_SITE);
        }
        follow_depth(w, EVENT_RETURN);
    }
}

static void walk_traces(walk *w, graph *g, reader a, reader b) {
    uint64_t common = NO_SITE; /* the last event, if both traces are just past it */
    while (a.next < a.end && b.next < b.end && w->count < w->capacity) {
        uint64_t site = a.next->site;
        if (site == b.next->site) {
            bool same = a.next++->value == b.next++->value;
            follow_depth(w, site);
            common = site;
            if (same) {
                continue;
            }
            note(w, g, site);
            if (kind_of(site) > EVENT_BRANCH) {
                continue;
            }
        } else if (common != NO_SITE && kind_of(common) == EVENT_CALL && w->count > 0) {
            common = NO_SITE; /* A jump that is already noted called two functions. */
        } else {
            /* A predicated access ran in one trace only: a branch over one instruction, which
             * comes before the other trace's next. */
            uint64_t first = site < b.next->site ? site : b.next->site;
            note(w, g, site_of(first >> KIND_BITS, EVENT_JUMP));
        }
        bool forked = common != NO_SITE && kind_of(common) < EVENT_CALL;
        uint32_t meeting = forked ? g->nodes[node_of(g, common)].meeting : NONE;
        realign(w, &a, &b, g->nodes[meeting == NONE ? EXIT : meeting].site);
        common = NO_SITE;
    }
}

static reader read_trace(const trace *t) {
    uint64_t stored = t->count > t->skip ? t->count - t->skip : 0;
    return (reader){t->events, t->events + (stored < t->capacity ? stored : t->capacity)};
}

/* Fill `found` with distinct differences. Returns how many, or -1 for lack of memory. */
int trace_compare(const trace *a, const trace *b, difference *found, int capacity) {
    graph *g = calloc(1, sizeof *g);
    if (!g) {
        return -1;
    }
    g->node_count = FIRST_SITE;
    g->nodes[EXIT].site = NO_SITE;
    learn(g, read_trace(a));
    learn(g, read_trace(b));
    walk w = {.found = found, .capacity = capacity};
    if (!g->full) {
        find_post_dominators(g);
        walk_traces(&w, g, read_trace(a), read_trace(b));
    }
    int count = g->full ? -1 : w.count;
    free(g);
    return count;
}
