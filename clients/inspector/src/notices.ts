// Says what has gone wrong: a lost connection for as long as it lasts, and a refused command for a while.

import { button, element, setText } from "./dom.js";
import type { Session } from "./session.js";

const TOAST_MS = 8000;

export function connectionBanner({ client }: Session): HTMLElement {
    const banner = element("div", { class: "banner", role: "alert", hidden: true });
    client.on("status", (status, cause) => {
        banner.hidden = status === "open";
        document.body.classList.toggle("offline", status !== "open");
        if (status === "reconnecting") {
            banner.replaceChildren(
                element("b", {}, "Connection lost."),
                "Trying again. What you see is the last that was heard.",
            );
        } else if (status === "closed") {
            banner.replaceChildren(
                element("b", {}, "The connection has ended:"),
                cause?.message ?? "",
                button("Reload", () => location.reload()),
            );
        }
    });
    return banner;
}

export function problemToast(session: Session): HTMLElement {
    const toast = element("div", { class: "toast", role: "alert" });
    let timer: ReturnType<typeof setTimeout> | undefined;
    session.on("problem", (message) => {
        setText(toast, message);
        clearTimeout(timer);
        timer = setTimeout(() => setText(toast, ""), TOAST_MS);
    });
    return toast;
}
