#include "bench/report/report.h"

#include "bench/process/child.h"
#include "bench/report/page.h"
#include "bench/run/output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool run_gnuplot(Bytes script, FILE *output, Failure *failure) {
    FILE *input = tmpfile();
    if (!input) return fail(failure, "cannot make a temporary file: %s", strerror(errno));
    fwrite(script.data, 1, script.size, input);
    rewind(input);
    /* The user's own settings would restyle the plots. */
    const char *const arguments[] = {"gnuplot", "--default-settings", NULL};
    Child gnuplot;
    bool ran =
        child_start(&gnuplot,
                    &(ChildOptions){.arguments = arguments, .input = input, .output = output},
                    failure) &&
        child_succeeds(&gnuplot, failure);
    child_stop(&gnuplot);
    fclose(input);
    return ran;
}

bool report_prepare(const char *folder, Failure *failure) {
    if (!run_gnuplot(text_bytes("set terminal svg\n"), NULL, failure))
        return fail_within(failure, "--report needs gnuplot (Debian's gnuplot-nox)");
    Buffer inside = {0};
    buffer_printf(&inside, "%s/.", folder); /* Which only a folder has. */
    bool usable = (!mkdir(folder, 0777) || errno == EEXIST) && !access(buffer_text(&inside), W_OK);
    if (!usable) failure_set(failure, "cannot write a report in %s: %s", folder, strerror(errno));
    buffer_free(&inside);
    return usable;
}

static FILE *create(const char *folder, const char *name, Failure *failure) {
    Buffer path = {0};
    buffer_printf(&path, "%s/%s", folder, name);
    FILE *file = fopen(buffer_text(&path), "w");
    if (!file) failure_set(failure, "cannot write %s: %s", buffer_text(&path), strerror(errno));
    buffer_free(&path);
    return file;
}

bool report_save(const char *folder, const char *name, Bytes contents, Failure *failure) {
    FILE *file = create(folder, name, failure);
    if (!file) return false;
    bool whole = fwrite(contents.data, 1, contents.size, file) == contents.size;
    return (!fclose(file) && whole) ||
           fail(failure, "cannot write %s/%s: %s", folder, name, strerror(errno));
}

bool report_draw(const char *folder, const Plot *plot, Failure *failure) {
    FILE *file = create(folder, plot->file_name, failure);
    if (!file) return false;
    bool drawn = run_gnuplot(buffer_bytes(&plot->script), file, failure);
    fclose(file);
    return drawn;
}

bool report_write(const char *folder, const Plan *plan, const Verdicts *verdicts,
                  Failure *failure) {
    Buffer json = {0}, page = {0};
    Plots plots = plots_of(plan);
    write_json(&json, plan, verdicts);
    write_page(&page, plan, verdicts, &plots);
    bool written = report_save(folder, "results.json", buffer_bytes(&json), failure) &&
                   report_save(folder, "index.html", buffer_bytes(&page), failure);
    for (size_t i = 0; written && i < plots.count; i++)
        written = report_draw(folder, &plots.items[i], failure);
    plots_free(&plots);
    buffer_free(&page);
    buffer_free(&json);
    return written;
}
