/** Ends a subscription. */
export type Stop = () => void;

/** Typed callbacks by name. One that throws is reported as uncaught, and disturbs neither the others nor the sender. */
export class Emitter<Signals extends Record<keyof Signals, unknown[]>> {
    readonly #listeners: { [Name in keyof Signals]?: ((...values: Signals[Name]) => void)[] } = {};
    readonly #names: readonly PropertyKey[] | undefined;

    /** Given its signals' names, it refuses any other, as the types do for TypeScript. */
    constructor(names?: readonly (keyof Signals)[]) {
        this.#names = names;
    }

    on<Name extends keyof Signals>(name: Name, listener: (...values: Signals[Name]) => void): Stop {
        if (this.#names?.includes(name) === false) {
            const names = this.#names.join(", ");
            throw new TypeError(
                `on() takes one of ${names}, not "${String(name)}"; client.listen() hears a world's events`,
            );
        }
        this.#listeners[name] = [...(this.#listeners[name] ?? []), listener];
        return () => {
            this.#listeners[name] = this.#listeners[name]?.filter((other) => other !== listener) ?? [];
        };
    }

    protected emit<Name extends keyof Signals>(name: Name, ...values: Signals[Name]): void {
        for (const listener of this.#listeners[name] ?? []) {
            try {
                listener(...values);
            } catch (error) {
                queueMicrotask(() => {
                    throw error;
                });
            }
        }
    }
}
