/** Ends a subscription. */
export type Stop = () => void;

/** Typed callbacks by name. One that throws is reported as uncaught, and disturbs neither the others nor the sender. */
export class Emitter<Signals extends Record<keyof Signals, unknown[]>> {
    readonly #listeners: { [Name in keyof Signals]?: ((...values: Signals[Name]) => void)[] } = {};

    on<Name extends keyof Signals>(name: Name, listener: (...values: Signals[Name]) => void): Stop {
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
