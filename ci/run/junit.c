/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ci/run/junit.h"

#include "ci/run/xml.h"

static void add_problem(JsonArray *problems, unsigned index, JsonNode *node,
                        void *text)
{
    JsonObject *problem = json_node_get_object(node);
    const char *guest = json_object_get_string_member(problem, "guest");
    const char *detail = json_object_get_string_member(problem, "detail");

    g_string_append_printf(text, "%s%s%s\n%s%s", guest ?: "", guest ? ": " : "",
                           json_object_get_string_member(problem, "message"),
                           detail ?: "", detail ? "\n" : "");
}

static void add_problems(GString *xml, const char *element,
                         const Outcome *outcome)
{
    g_autoptr(GString) text = g_string_new(NULL);

    json_array_foreach_element(outcome->problems, add_problem, text);
    g_string_append_printf(xml, "      <%s", element);
    xml_add_attribute(xml, "type", outcome_name(outcome));
    xml_add_attribute(xml, "message", outcome->headline);
    g_string_append_c(xml, '>');
    xml_add_text(xml, text->str, text->len);
    g_string_append_printf(xml, "</%s>\n", element);
}

static void add_output(GString *xml, const char *element, const GString *output)
{
    size_t size = MIN(output->len, OUTCOME_KEPT_OUTPUT);

    g_string_append_printf(xml, "      <%s>%s", element,
                           size < output->len ? "[...]" : "");
    xml_add_text(xml, output->str + output->len - size, size);
    g_string_append_printf(xml, "</%s>\n", element);
}

static char *class_name(const Options *options)
{
    GString *name = g_string_new("rnicemu");

    for (unsigned i = 0; i < options->guest_count; i++) {
        const CardType *type = options->guests[i].device.type;

        if (type) {
            g_string_append_printf(name, "%c%s", i ? '+' : '.', type->name);
        }
    }
    return g_string_free(name, false);
}

char *junit_text(const Options *options, const Outcome *outcome)
{
    GString *xml = g_string_new(XML_DECLARATION);
    g_autofree char *class = class_name(options);
    g_autofree char *command = g_strjoinv(" ", options->command);
    double seconds =
        (double)(g_get_monotonic_time() - outcome->start) / G_TIME_SPAN_SECOND;
    bool error = outcome->worst <= PROBLEM_RUNNER;
    bool failure = !error && outcome->worst != PROBLEM_NONE;

    g_string_append(xml, "<testsuites>\n  <testsuite");
    xml_add_attribute(xml, "name", class);
    g_string_append_printf(xml,
                           " tests=\"1\" failures=\"%d\" errors=\"%d\""
                           " time=\"%.3f\">\n    <testcase",
                           failure, error, seconds);
    xml_add_attribute(xml, "classname", class);
    xml_add_attribute(xml, "name", *command ? command : "bash");
    g_string_append_printf(xml, " time=\"%.3f\">\n", seconds);
    if (error || failure) {
        add_problems(xml, error ? "error" : "failure", outcome);
    }
    add_output(xml, "system-out", outcome->output);
    add_output(xml, "system-err", outcome->errors);
    g_string_append(xml, "    </testcase>\n  </testsuite>\n</testsuites>\n");
    return g_string_free(xml, false);
}
