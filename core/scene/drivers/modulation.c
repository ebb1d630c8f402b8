// Oscillators, and the bindings that carry their samples to other numbers.

#include <math.h>

#include "base/finite.h"
#include "scene/drivers/drivers.h"
#include "scene/features.h"

enum { WAVEFORM, FREQUENCY, AMPLITUDE, OFFSET, PHASE, SAMPLE };
enum { SINE, TRIANGLE, SAW };

static const world_field lfo_fields[] = {
    [WAVEFORM] = {"waveform", WORLD_ENUM, "Each runs between -1 and 1.", CHOICES("sine", "tri", "saw", "square")},
    [FREQUENCY] = {"frequency", WORLD_F64, "Cycles per second; below zero counts as zero.", {1}},
    [AMPLITUDE] = {"amplitude", WORLD_F64, "Multiplies the wave.", {1}},
    [OFFSET] = {"offset", WORLD_F64, "Is added to the scaled wave."},
    [PHASE] = {"phase", WORLD_F64, "In cycles; it advances, and wraps at 1."},
    [SAMPLE] = {"sample", WORLD_F64, "The result in the last tick."},
};

enum { SOURCE = DRIVER_PROPERTY + 1, DEPTH, MIN, MAX, ADDITIVE };

static const world_field binding_fields[] = {
    DRIVER_FIELDS,
    [SOURCE] = {"source", WORLD_ENTITY, "Whose lfo it reads; null is its own entity."},
    [DEPTH] = {"depth", WORLD_F64, "Multiplies the sample.", {1}},
    [MIN] = {"min", WORLD_F64, "The least that the product may be.", {-1e308}},
    [MAX] = {"max", WORLD_F64, "The most that the product may be.", {1e308}},
    [ADDITIVE] = {"additive", WORLD_BOOL, "Whether it adds to the number in each tick, or replaces it."},
};

static double wave(uint32_t waveform, double phase)
{
    switch (waveform) {
    case SINE:
        return world_sin(2 * WORLD_PI * phase);
    case TRIANGLE:
        return 1 - 4 * fabs(phase - 0.5);
    case SAW:
        return 2 * phase - 1;
    default:
        return phase < 0.5 ? 1 : -1;
    }
}

// Waves jump at whole and half cycles, so a sum of steps that misses one by a rounding is put on it.
static double next_phase(double phase, double step)
{
    phase += step > 0 ? step : 0;
    double edge = round(2 * phase) / 2;
    phase = fabs(phase - edge) < 1e-6 * (step < 1 ? step : 1) ? edge : phase;
    phase -= floor(phase);
    return phase < 1 ? phase : 0;
}

static void oscillate(world *w, float dt, double time, void *context)
{
    world_schema *lfos = context;
    EACH_ROW(lfos, slot) {
        double step = driver_field(lfos, slot, FREQUENCY).number / world_rate(w);
        double phase = next_phase(driver_field(lfos, slot, PHASE).number, step);
        double height = wave(driver_field(lfos, slot, WAVEFORM).choice, phase);
        double sample = driver_field(lfos, slot, OFFSET).number + driver_field(lfos, slot, AMPLITUDE).number * height;
        schema_write_field(lfos, slot, PHASE, &(world_datum){.number = phase});
        schema_write_field(lfos, slot, SAMPLE, &(world_datum){.number = finite_double(sample)});
    }
}

static void carry(world *w, float dt, double time, void *context)
{
    const world_schema *bindings = context;
    const world_schema *lfos = bindings->count > 0 ? store_find_component(&w->store, "lfo") : NULL;
    EACH_ROW(bindings, slot) {
        world_entity source = driver_field(bindings, slot, SOURCE).entity;
        source = source != 0 ? source : table_id(bindings->table, slot);
        if (lfos == NULL || !schema_has_id(lfos, source)) {
            continue;
        }
        double min = driver_field(bindings, slot, MIN).number;
        double max = driver_field(bindings, slot, MAX).number;
        double number = driver_field(lfos, id_slot(source), SAMPLE).number * driver_field(bindings, slot, DEPTH).number;
        number = number < min ? min : number;
        driver_write(w, bindings, slot, number > max ? max : number, driver_field(bindings, slot, ADDITIVE).boolean);
    }
}

void modulation_install(world *w)
{
    static const data_kind lfo = {{"lfo", "A slow oscillator, for bindings to read.", WORLD_FIELDS(lfo_fields)}};
    static const data_kind binding = {{"binding", "Drives a number from an lfo.", WORLD_FIELDS(binding_fields)},
                                      .check = driver_check};
    driver_add(w, &lfo, oscillate);
    driver_add(w, &binding, carry);
}
