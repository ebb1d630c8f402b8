// Work happens only when something asks for it, and never so often that it starves the keyboard.

/** Gives a function that asks for `work` before a coming picture. Slow work rests for twice as long as it took. */
export function coalesced(work: () => void): () => void {
    let isAsked = false;
    let restedMs = 0;
    const run = () => {
        if (performance.now() < restedMs) {
            requestAnimationFrame(run);
            return;
        }
        isAsked = false;
        const startedMs = performance.now();
        work();
        restedMs = startedMs + 3 * (performance.now() - startedMs);
    };
    return () => {
        if (!isAsked) {
            isAsked = true;
            requestAnimationFrame(run);
        }
    };
}

/** Gives a function that runs `work`, one at a time. Of the requests that come meanwhile, only the last is kept. */
export function latestOnly<Value = void>(work: (value: Value) => Promise<unknown>): (value: Value) => void {
    let waiting: [Value] | undefined;
    let isBusy = false;
    const next = () => {
        const request = waiting;
        waiting = undefined;
        isBusy = request !== undefined;
        if (request) {
            void work(request[0]).finally(next);
        }
    };
    return (value) => {
        waiting = [value];
        if (!isBusy) {
            next();
        }
    };
}
