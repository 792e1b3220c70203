"""What every deck and page must pass in a browser that has no network."""

import re
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe

SCREENS = {"16:9": (1280, 720), "4:3": (1024, 768)}

# The words that a reader or a screen reader meets, code apart.
WORDS = """() => {
  const copy = document.body.cloneNode(true);
  copy.querySelectorAll("script, style, pre, code").forEach((node) => node.remove());
  return copy.textContent + [...copy.querySelectorAll("img")].map((img) => img.alt).join(" ");
}"""

# What lies outside the current slide's body or the window, or on top of the block after it.
SPILLS = """() => {
  const slide = Reveal.getCurrentSlide();
  const inside = (a, b) =>
    a.left > b.left - 4 && a.right < b.right + 4 && a.top > b.top - 4 && a.bottom < b.bottom + 4;
  const box = (node) => node.getBoundingClientRect();
  const screen = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  const drawn = [...slide.querySelectorAll(".frame *:not(svg *)")].filter((n) => box(n).width);
  const outside = drawn.filter((node) => {
    const body = node.parentElement.closest(".body");
    const cut = node.matches("pre") && node.scrollWidth > node.clientWidth + 1;
    return cut || !inside(box(node), screen) || (body && !inside(box(node), box(body)));
  });
  const blocks = drawn.filter((node) => node.matches(".column > *"));
  const overlap = (a, b) =>
    Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top) > 2;
  const covered = blocks.filter((a, i) => blocks.slice(i + 1).some((b) => overlap(box(a), box(b))));
  return [...outside, ...covered].map((node) => node.outerHTML.slice(0, 80));
}"""


@contextmanager
def opened(browser, path, size=SCREENS["16:9"]):
    """The file in a new window. Any other request, or any complaint, fails the test."""
    context = browser.new_context(viewport={"width": size[0], "height": size[1]}, offline=True)
    faults = []
    context.on("request", lambda r: r.url.startswith(path.as_uri()) or faults.append(r.url))
    context.on("console", lambda m: m.type in ("error", "warning") and faults.append(m.text))
    context.on("weberror", lambda error: faults.append(str(error.error)))
    try:
        page = context.new_page()
        page.goto(path.as_uri())
        page.wait_for_function("!window.Reveal || Reveal.isReady()")
        yield page
    finally:
        context.close()
    assert faults == []


def resize(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def each_slide(page):
    """Turn to each slide, with all its steps revealed, and yield its number."""
    for index in range(page.evaluate("Reveal.getTotalSlides()")):
        page.evaluate("(index) => Reveal.slide(index, 0, 99)", index)
        yield index + 1


def spills(page):
    """For each slide where something does not fit, what that is."""
    found = {number: page.evaluate(SPILLS) for number in each_slide(page)}
    return {number: nodes for number, nodes in found.items() if nodes}


def raw_tex(page):
    return re.findall(r"\\[a-zA-Z]{2,}|\$\$|[_^]\{|\$[^\s$\d][^$\n]*\$", page.evaluate(WORDS))


def broken_images(page):
    return page.evaluate(
        "[...document.images].filter((i) => !i.naturalWidth || !i.alt).map((i) => i.alt || i.src)"
    )


def serious_findings(page):
    """axe-core's serious and critical findings. In a deck, every slide is put on view for it."""
    if page.evaluate("!!window.Reveal"):
        page.add_style_tag(
            content="""html, body, .reveal { overflow: visible !important; }
            .reveal .slides { inset: 0 !important; margin: 0 !important; }
            .reveal .slides { transform: none !important; }
            .reveal .slides > section { position: relative !important; opacity: 1 !important; }
            .reveal .fragment { opacity: 1 !important; visibility: visible !important; }
            .reveal * { transition: none !important; }"""
        )
        page.evaluate(
            """Reveal.getSlides().forEach((slide) =>
                ["hidden", "aria-hidden", "inert"].forEach((a) => slide.removeAttribute(a)))"""
        )
    violations = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    return [
        (violation["id"], violation["nodes"][0]["html"][:200])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ]


def picture_follows_controls(explorer):
    """Whether the explorer draws something new when its first slider, or else control, is used."""
    panels, sliders = explorer.locator(".bv-panels"), explorer.locator("input[type=range]")
    before = panels.inner_html()
    if explorer.locator(".bv-status").inner_text():  # it needs a kernel, and says so
        return explorer.locator("button").first.is_disabled()
    if (points := explorer.locator('.bv-handles [tabindex="0"]')).count():
        points.first.dispatch_event("keydown", {"key": "ArrowUp"})
    elif sliders.count():
        slider = sliders.first
        last = slider.get_attribute("max")
        slider.fill("0" if slider.input_value() == last else last)
    else:
        explorer.locator("button, input:not(:checked)").first.click()
    return panels.inner_html() != before
