// Work happens only when something asks for it, and never so often that it starves the keyboard.

/** Two pictures of a display at 60 Hz, with some slack. */
const SMOOTH_MS = 40;
/** A tab that was hidden meanwhile has not been working all that time. */
const LONGEST_COUNTED_MS = 1000;

/**
 * Gives a function that asks for `work` before a coming picture. Slow work rests for twice as long as it took. The cost
 * of what `isDrawnLater`, by WebGL or by the browser's own painting, shows only in how late the next picture is. Work
 * that messages ask for must count that, or a flood of them is read a few at a time, with a picture after each few.
 */
export function coalesced(work: () => void, { isDrawnLater = false } = {}): () => void {
    let isAsked = false;
    let restedMs = 0;
    const run = () => {
        if (performance.now() < restedMs) {
            // Asking for every picture meanwhile would be no rest for the browser.
            setTimeout(() => requestAnimationFrame(run), restedMs - performance.now());
            return;
        }
        isAsked = false;
        const startedMs = performance.now();
        const rest = (freeMs: number) => {
            const tookMs = performance.now() - startedMs;
            restedMs = Math.max(restedMs, startedMs + 3 * Math.min(tookMs - freeMs, LONGEST_COUNTED_MS));
        };
        if (isDrawnLater) {
            requestAnimationFrame(() => rest(SMOOTH_MS));
        }
        work();
        rest(0);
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
