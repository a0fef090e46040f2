// Decodes one chunk on the GPU, if it is plain: no quotes, comments, faults or hard numbers.
#include "cuda/lane.h"
#include "cuda/text.h"
#include "input/text/state.h"

// After this many chunks in a row have come back, only every RETRY_EVERY-th is offered to the card.
#define MOST_REFUSALS 8
#define RETRY_EVERY 16

// What is sent to the card, as offsets into one block: the report, the slots, and the text in its margins.
struct parcel {
    size_t report_size, slots_at, text_at, text_size, filled_size, size;
};

static struct parcel plan_parcel(const struct table *table, size_t text_size)
{
    const struct converter *converter = &table->converter;
    struct parcel parcel = {.text_size = text_size};
    parcel.report_size = sizeof(struct text_report) + converter->array->selection.count;
    parcel.slots_at = round_up(parcel.report_size, sizeof(int32_t));
    size_t slots_size = converter->picks_all ? 0 : table->layout.width * sizeof(int32_t);
    parcel.text_at = round_up(parcel.slots_at + slots_size, TEXT_MARGIN) + TEXT_MARGIN;
    // One byte more, where the empty cell after a closing delimiter starts.
    parcel.filled_size = round_up(text_size + 1, TEXT_SECTION);
    parcel.size = parcel.text_at + parcel.filled_size + TEXT_MARGIN;
    return parcel;
}

static void pack(const struct table *table, const struct parcel *parcel, const char *text, char *pinned)
{
    const struct selection *selection = &table->converter.array->selection;
    memset(pinned, 0, parcel->slots_at);
    if (!table->converter.picks_all) {
        int32_t *slots = memset(pinned + parcel->slots_at, -1, table->layout.width * sizeof *slots);
        for (uint64_t i = 0; i < selection->count; i++)
            slots[selection_position(selection, i)] = (int32_t)i;
    }
    size_t text_end = parcel->text_at + parcel->text_size;
    memset(pinned + parcel->text_at - TEXT_MARGIN, '\n', TEXT_MARGIN);
    memcpy(pinned + parcel->text_at, text, parcel->text_size);
    memset(pinned + text_end, '\n', parcel->size - text_end);
}

static struct text_job describe_job(const struct table *table, const struct parcel *parcel,
                                    const struct gpu_lane *lane)
{
    const struct array *array = table->converter.array;
    char *card = lane->bytes.data;
    struct text_job job = {
        .text = card + parcel->text_at,
        .sections = (uint32_t)(parcel->filled_size / TEXT_SECTION),
        .dialect = table->layout.dialect,
        .width = (uint32_t)table->layout.width,
        .slots = table->converter.picks_all ? nullptr : (const int32_t *)(card + parcel->slots_at),
        .selected = (uint32_t)array->selection.count,
        .most_rows =
            (uint32_t)smaller(lane->values.capacity / sizeof(double) / array->selection.count, UINT32_MAX),
        .forbids_missing = array->options->forbid_nan,
        .section_cells = (uint32_t *)(card + parcel->size),
        .report = (struct text_report *)card,
        .values = lane->values.data,
    };
    // A number with a residue can only match a cell that goes to the host anyway.
    for (size_t i = 0; i < table->missing.number_count; i++)
        if (!table->missing.numbers[i].residue)
            job.listed[job.listed_count++] = table->missing.numbers[i].value;
    return job;
}

// Leaves the report at the start of the lane's pinned memory.
static bool run_on_card(const struct table *table, const struct parcel *parcel, const char *text,
                        struct gpu_lane *lane, struct error *error)
{
    TRY(lane_prepare(lane, parcel->size, error));
    size_t room = lane->pinned_size;
    TRY(card_buffer_reserve(&lane->bytes, room + room / TEXT_SECTION * sizeof(uint32_t), error));
    // Room for cells of one digit. A chunk of mostly empty ones goes to the host.
    size_t most_rows = room / 2 / table->layout.dialect.cells + 1;
    TRY(card_buffer_reserve(&lane->values,
                            most_rows * table->converter.array->selection.count * sizeof(double), error));

    pack(table, parcel, text, lane->pinned);
    struct text_job job = describe_job(table, parcel, lane);
    CUDA_TRY(cudaMemcpyAsync(job.report, lane->pinned, parcel->size, cudaMemcpyHostToDevice, lane->stream),
             error);
    TRY(text_decode_on_card(&job, lane->stream, error));
    CUDA_TRY(
        cudaMemcpyAsync(lane->pinned, job.report, parcel->report_size, cudaMemcpyDeviceToHost, lane->stream),
        error);
    CUDA_TRY(cudaStreamSynchronize(lane->stream), error);
    return true;
}

// Every label of a total has a T or an S, and no finite number does.
static bool may_end_in_total(const struct stretch *stretch, size_t end)
{
    const char *text = stretch->text.data;
    while (end > stretch->start && is_line_break(text[end - 1]))
        end--;
    for (; end > stretch->start && !is_line_break(text[end - 1]); end--)
        if (spells_word(text + end - 1, 1, "t") || spells_word(text + end - 1, 1, "s"))
            return true;
    return false;
}

// Where the lines end that the card should try; 0 if it should not.
static size_t choose_end(const struct table *table, const struct passage *passage)
{
    const struct converter *converter = &table->converter;
    const struct stretch *stretch = &passage->piece.stretch;
    if (stretch->start >= stretch->limit || converter->has_text || converter->most_repeats != 1 ||
        table->missing.number_count > MOST_LISTED_NUMBERS ||
        (table->refusals >= MOST_REFUSALS && passage->leg.chunk % RETRY_EVERY))
        return 0;
    size_t end = stretch_end(stretch);
    bool is_last = passage->piece.offset + end >= passage->piece.data_end;
    return is_last && may_end_in_total(stretch, end) ? 0 : end;
}

bool table_decode_on_gpu(struct array *array, struct workspace *workspace, const struct chunk *chunk,
                         struct gpu_lane *lane, struct tile *tile, bool *on_card, struct error *error)
{
    struct table *table = array->state;
    struct passage passage = table_enter(table, chunk);
    const struct stretch *stretch = &passage.piece.stretch;
    size_t end = choose_end(table, &passage);
    *on_card = false;
    if (!end)
        return table_pass(table, &passage, workspace, tile, error);

    struct parcel parcel = plan_parcel(table, end - stretch->start);
    if (!run_on_card(table, &parcel, stretch->text.data + stretch->start, lane, error)) {
        passage.leg.is_lost = true;
        table_post(table, &passage, end, 0, 0);
        relay_wait(&table->relay, &passage.leg);
        return false;
    }
    const struct text_report *report = (const struct text_report *)lane->pinned;
    if (report->needs_host || report->cells % table->layout.dialect.cells) {
        table->refusals++;
        return table_pass(table, &passage, workspace, tile, error);
    }
    table->refusals = 0;

    // The first line feed of the filling only completes a closing CR.
    size_t filling = parcel.filled_size - parcel.text_size - (stretch->text.data[end - 1] == '\r');
    size_t rows = report->cells / table->layout.dialect.cells;
    table_post(table, &passage, end, rows, report->line_breaks - filling);
    enum verdict verdict = relay_wait(&table->relay, &passage.leg);
    if (verdict == VERDICT_WRONG)
        return table_pass(table, &passage, workspace, tile, error);
    size_t width = array->selection.count;
    *on_card = verdict == VERDICT_RIGHT;
    struct region region = {
        .first_line = passage.leg.before.row, .lines = *on_card ? rows : 0, .width = width};
    *tile = (struct tile){region, DTYPE_F64, width, lane->values.data, nullptr, nullptr};
    if (*on_card)
        table_note_kinds(table, (const uint8_t *)(report + 1));
    return true;
}
