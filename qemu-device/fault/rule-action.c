/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A rule's action, and the keys that belong to it. */
#include "fault/rule-reader.h"

#include "fault/text.h"

static Setting *take_required(const RuleReader *reader, const char *key,
                              GError **error)
{
    Setting *setting = draft_take(reader->draft, key);

    if (!setting) {
        refuse_at(reader->draft->place, error, "action = %s needs '%s'",
                  action_names[reader->rule->action.kind].name, key);
    }
    return setting;
}

static bool read_error_code(const RuleReader *reader, Setting *setting,
                            const Name *names, unsigned width, uint64_t *value,
                            GError **error)
{
    if (setting && !width) {
        return refuse_at(setting->place, error, "on %s, a failed %s has no %s",
                         reader->vocabulary->card,
                         event_kind_names[reader->rule->trigger], setting->key);
    }
    return setting_number(setting, names, width, value, error);
}

static bool read_fail(const RuleReader *reader, Action *action, GError **error)
{
    const TriggerTerms *terms =
        &reader->vocabulary->triggers[reader->rule->trigger];
    Setting *status = draft_take(reader->draft, "status");

    action->has_status = status;
    return read_error_code(reader, status, terms->statuses, terms->status_width,
                           &action->status, error) &&
           read_error_code(reader, draft_take(reader->draft, "syndrome"), NULL,
                           terms->syndrome_width, &action->syndrome, error);
}

static bool read_set(const RuleReader *reader, Action *action, GError **error)
{
    Setting *field = draft_take(reader->draft, "field");
    g_auto(Meaning) meaning = { 0 };
    Setting *value;

    if (!field && reader->rule->trigger != EVENT_REGISTER) {
        return take_required(reader, "field", error);
    }
    if (!rule_find_meaning(reader, field ? field->value : "value", FIELD_SET,
                           field ? field->place : reader->draft->place,
                           &meaning, error)) {
        return false;
    }
    if (field) {
        setting_respell_value(field, meaning.name);
    }
    action->field = meaning.name;
    value = take_required(reader, "value", error);
    return value && setting_number(value, (const Name *)meaning.names->data,
                                   meaning.width, &action->value, error);
}

static const Field *find_parameter(const Field *parameters, const char *typed,
                                   Place place, GError **error)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();

    for (; parameters && parameters->name; parameters++) {
        if (text_same_word(parameters->name, typed)) {
            return parameters;
        }
        g_ptr_array_add(candidates, (char *)parameters->name);
    }
    refuse_unknown(place, "parameter", typed, candidates, error);
    return NULL;
}

static bool read_parameter(Rule *rule, Setting *setting, const Field *parameter,
                           GError **error)
{
    EventValue value = { parameter->name };

    if (value_find((const EventValue *)rule->parameters->data, value.key)) {
        return refuse_at(setting->place, error,
                         "'%s' is given twice in one rule", value.key);
    }
    setting_respell_key(setting, "with", parameter->name);
    if (!setting_number(setting, parameter->values, parameter->width,
                        &value.number, error)) {
        return false;
    }
    g_array_append_val(rule->parameters, value);
    rule->action.parameters = (const EventValue *)rule->parameters->data;
    return true;
}

/* The parameter that a setting gives, or NULL. */
static const char *parameter_name(const Rule *rule, const Setting *setting)
{
    if (rule->action.kind == ACTION_FATAL &&
        (text_same_word(setting->key, "status") ||
         text_same_word(setting->key, "syndrome"))) {
        return setting->key;
    }
    return setting_suffix(setting, "with");
}

static bool read_parameters(const RuleReader *reader, const Field *parameters,
                            GError **error)
{
    for (unsigned i = 0; i < reader->draft->settings->len; i++) {
        Setting *setting = reader->draft->settings->pdata[i];
        const char *typed = parameter_name(reader->rule, setting);
        const Field *parameter;

        if (!typed) {
            continue;
        }
        parameter = find_parameter(parameters, typed, setting->place, error);
        if (!parameter ||
            !read_parameter(reader->rule, setting, parameter, error)) {
            return false;
        }
    }
    return true;
}

static bool read_emit(const RuleReader *reader, Action *action, GError **error)
{
    const GArray *emits = reader->vocabulary->emits;
    g_autofree Name *names = g_new0(Name, emits->len + 1);
    Setting *event = take_required(reader, "event", error);
    const EmitTerm *emit;
    uint64_t index = 0;

    for (unsigned i = 0; i < emits->len; i++) {
        names[i] = (Name){ g_array_index(emits, EmitTerm, i).name, i };
    }
    if (!event || !setting_choice(event, "event", names, &index, error)) {
        return false;
    }
    emit = &g_array_index(emits, EmitTerm, index);
    action->event = emit->event;
    return read_parameters(reader, emit->parameters, error);
}

static bool read_action_keys(const RuleReader *reader, GError **error)
{
    Action *action = &reader->rule->action;
    Setting *time;

    switch (action->kind) {
    case ACTION_DELAY:
        time = take_required(reader, "time", error);
        return time && setting_time(time, &action->time, error);
    case ACTION_LINK_DOWN:
        action->time = TIME_NEVER;
        return setting_time(draft_take(reader->draft, "time"), &action->time,
                            error);
    case ACTION_FAIL:
        return read_fail(reader, action, error);
    case ACTION_SET:
        return read_set(reader, action, error);
    case ACTION_EMIT:
        return read_emit(reader, action, error);
    case ACTION_FATAL:
        return read_parameters(
            reader, (const Field *)reader->vocabulary->fatal_parameters->data,
            error);
    default:
        return true;
    }
}

static bool read_kind(const RuleReader *reader, GError **error)
{
    Rule *rule = reader->rule;
    Setting *setting = draft_take(reader->draft, "action");
    g_autofree char *allowed = NULL;
    uint64_t kind = ACTION_NONE;

    if (!setting_choice(setting, "action", action_names, &kind, error)) {
        return false;
    }
    rule->action.kind = kind;
    if (setting && vocabulary_allows(reader->vocabulary, rule->trigger,
                                     reader->writing, kind)) {
        return true;
    }
    allowed = vocabulary_actions_text(reader->vocabulary, rule->trigger,
                                      reader->writing);
    if (!setting) {
        return refuse_at(reader->draft->place, error,
                         "the rule needs 'action', one of: %s", allowed);
    }
    return refuse_at(
        setting->place, error,
        "action = %s makes no sense for on = %s%s on %s; use one of: %s",
        setting->value, event_kind_names[rule->trigger],
        rule->trigger == EVENT_REGISTER && !reader->writing ? ", dir = read" :
                                                              "",
        reader->vocabulary->card, allowed);
}

bool rule_read_action(RuleReader *reader, GError **error)
{
    const GPtrArray *settings = reader->draft->settings;
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    GString *detail;

    if (!read_kind(reader, error)) {
        return false;
    }
    /* What is left belongs to the action, or is refused later. */
    for (unsigned i = 0; i < settings->len; i++) {
        Setting *setting = settings->pdata[i];

        if (!setting->taken) {
            g_ptr_array_add(own, setting);
        }
    }
    if (!read_action_keys(reader, error)) {
        return false;
    }
    detail = g_string_new(NULL);
    for (unsigned i = 0; i < own->len; i++) {
        setting_append(own->pdata[i], detail);
    }
    reader->rule->action_detail = g_string_free(detail, false);
    return true;
}
