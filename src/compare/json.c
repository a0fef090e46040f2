#include "compare/json.h"

#include <stdlib.h>

#include "base/span.h"
#include "compare/json_tree.h"
#include "compare/values.h"
#include "output/spell.h"

struct walk {
    const struct operand *operands;
    enum choice choice;
    struct outcome *outcome;
    struct json_findings *found;
    size_t paths_used;
    struct buffer path;
    struct error *error;
};

struct keyed {
    const cJSON *node;
    size_t position; // keeps repeated keys in order
};

static bool check_present(struct walk *walk, const struct cell *cells)
{
    for (int side = 0; side < 2; side++) {
        const struct operand *operand = &walk->operands[side];
        bool is_missing = cells[side].kind == CELL_FLOAT ? isnan(cells[side].number.value)
                                                         : cell_value(&cells[side]).kind == VALUE_ABSENT;
        if (operand->read.forbid_nan && is_missing)
            return fail(walk->error, "'%s' is NaN or null; fix it, or leave out --forbid-nan",
                        (char *)walk->path.data) ||
                   fail_in(walk->error, operand->input.file);
    }
    return true;
}

static bool compare_leaves(struct walk *walk, const cJSON *actual, const cJSON *expected, size_t path_size)
{
    struct outcome *outcome = walk->outcome;
    if (choice_for(outcome->options, walk->choice, walk->path.data) != CHOICE_IN)
        return true;
    struct cell absent = {.kind = CELL_ABSENT};
    struct pair pair = {
        walk->paths_used,
        {actual ? json_leaf_cell(actual) : absent, expected ? json_leaf_cell(expected) : absent}};
    const struct cell *cells = pair.cells;
    TRY(check_present(walk, cells));

    bool are_integers = cells[ACTUAL].kind == CELL_INTEGER && cells[EXPECTED].kind == CELL_INTEGER;
    struct pair_rules rules = are_integers
                                  ? rules_for_types(&(struct compare_options){}, DTYPE_I64, DTYPE_I64)
                                  : rules_for_types(outcome->options, DTYPE_F64, DTYPE_F64);
    bool same_bits = cells[ACTUAL].kind == cells[EXPECTED].kind &&
                     double_bits(cells[ACTUAL].number.value) == double_bits(cells[EXPECTED].number.value);
    struct summary judged = judge_cells(cells, same_bits, &rules);
    struct findings *findings = &walk->found->findings;
    findings_count(findings, &judged);
    outcome->count++;
    outcome->exact_mismatches += are_integers ? judged.mismatches : 0;
    if (findings_reach(findings, &judged) <= pair.place)
        return true;

    walk->paths_used += path_size + 1;
    TRY(buffer_reserve(&walk->found->paths, walk->paths_used, 1, walk->error));
    memcpy((char *)walk->found->paths.data + pair.place, walk->path.data, path_size + 1);
    return findings_offer(findings, &pair, &judged, walk->error);
}

static bool compare_nodes(struct walk *walk, const cJSON *actual, const cJSON *expected, size_t path_size);

static bool compare_children(struct walk *walk, const cJSON *actual, const cJSON *expected, size_t path_size,
                             const char *name)
{
    TRY(buffer_reserve(&walk->path, path_size + strlen(name) + 2, 1, walk->error));
    char *path = walk->path.data;
    char *end = stpcpy(stpcpy(path + path_size, path_size ? "/" : ""), name);
    TRY(compare_nodes(walk, actual, expected, (size_t)(end - path)));
    ((char *)walk->path.data)[path_size] = '\0';
    return true;
}

static bool compare_items(struct walk *walk, const cJSON *actual, const cJSON *expected, size_t path_size)
{
    for (uint64_t i = 0; actual || expected; i++) {
        char name[NUMBER_CHARS];
        spell_integer(i, name);
        TRY(compare_children(walk, actual, expected, path_size, name));
        actual = actual ? actual->next : nullptr;
        expected = expected ? expected->next : nullptr;
    }
    return true;
}

static int order_members(const void *first, const void *second)
{
    const struct keyed *a = first;
    const struct keyed *b = second;
    int order = strcmp(a->node->string, b->node->string);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

// In order of key, and ending with a member that has no node.
static struct keyed *sort_members(const cJSON *first, struct error *error)
{
    size_t count = 0;
    for (const cJSON *node = first; node; node = node->next)
        count++;
    struct keyed *members = allocate(count + 1, sizeof *members, error);
    for (size_t i = 0; members && first; i++, first = first->next)
        members[i] = (struct keyed){first, i};
    if (members)
        qsort(members, count, sizeof *members, order_members);
    return members;
}

static bool compare_members(struct walk *walk, const cJSON *actual, const cJSON *expected, size_t path_size)
{
    struct keyed *sorted[] = {sort_members(actual, walk->error), sort_members(expected, walk->error)};
    bool succeeded = sorted[ACTUAL] && sorted[EXPECTED];
    for (const struct keyed *a = sorted[ACTUAL], *e = sorted[EXPECTED]; succeeded && (a->node || e->node);) {
        int order = !a->node ? 1 : !e->node ? -1 : strcmp(a->node->string, e->node->string);
        const char *key = (order <= 0 ? a : e)->node->string;
        succeeded = compare_children(walk, order <= 0 ? a++->node : nullptr, order >= 0 ? e++->node : nullptr,
                                     path_size, key);
    }
    free(sorted[ACTUAL]);
    free(sorted[EXPECTED]);
    return succeeded;
}

// Either node may be nullptr.
static bool compare_nodes(struct walk *walk, const cJSON *actual, const cJSON *expected, size_t path_size)
{
    const cJSON *children[] = {actual ? actual->child : nullptr, expected ? expected->child : nullptr};
    if (!children[ACTUAL] && !children[EXPECTED])
        return compare_leaves(walk, actual, expected, path_size);
    if (actual && expected && actual->type != expected->type)
        return compare_nodes(walk, actual, nullptr, path_size) &&
               compare_nodes(walk, nullptr, expected, path_size);
    if (cJSON_IsArray(actual ? actual : expected))
        return compare_items(walk, children[ACTUAL], children[EXPECTED], path_size);
    return compare_members(walk, children[ACTUAL], children[EXPECTED], path_size);
}

// Paths start with the number of the document only where there are several.
static bool compare_documents(struct walk *walk, const cJSON *actual, const cJSON *expected)
{
    TRY(buffer_reserve(&walk->path, 1, 1, walk->error) &&
        buffer_reserve(&walk->found->paths, 1, 1, walk->error));
    *(char *)walk->path.data = '\0';
    if (actual->child->next || expected->child->next)
        return compare_nodes(walk, actual, expected, 0);
    return compare_nodes(walk, actual->child, expected->child, 0);
}

bool compare_json(struct operand *operands, enum choice choice, struct json_findings *found,
                  struct outcome *outcome, struct error *error)
{
    *found = (struct json_findings){};
    TRY(findings_init(&found->findings, 1, outcome->options->first, false, error));
    struct walk walk = {operands, choice, outcome, found, .error = error};
    cJSON *actual = json_tree_read(&operands[ACTUAL].input, error);
    cJSON *expected = actual ? json_tree_read(&operands[EXPECTED].input, error) : nullptr;
    bool succeeded = expected && compare_documents(&walk, actual, expected);
    cJSON_Delete(actual);
    cJSON_Delete(expected);
    buffer_free(&walk.path);
    TRY(succeeded);

    findings_sort(&found->findings);
    for (int side = 0; side < 2; side++)
        outcome->files[side] = operands[side].input.file;
    outcome->findings = &found->findings;
    outcome->paths = found->paths.data;
    outcome->unit = "leaves";
    outcome->verdict = verdict_on_values(outcome);
    return true;
}

void json_findings_free(struct json_findings *found)
{
    findings_free(&found->findings);
    buffer_free(&found->paths);
}
