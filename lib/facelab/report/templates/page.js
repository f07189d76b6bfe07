// pandoc reads this file as part of a template, so it must hold no dollar sign.

const stored = (id) => JSON.parse(document.getElementById(id).textContent);

function addSliders(figure, { sliders, frames }) {
  const inputs = [...figure.querySelectorAll("input")];
  function label(input, i) {
    input.nextElementSibling.textContent = sliders[i].values[input.valueAsNumber];
    input.setAttribute("aria-valuetext", input.nextElementSibling.textContent);
  }
  function show() {
    inputs.forEach(label);
    // Frames are row-major over the sliders.
    const frame = inputs.reduce((before, input, i) => before * sliders[i].values.length + input.valueAsNumber, 0);
    figure.querySelector("img").src = "data:image/webp;base64," + frames[frame];
  }
  // Room for the longest value, so that the track does not move under the pointer.
  const longest = Math.max(...sliders.flatMap(({ values }) => values.map((text) => text.length)));
  figure.style.setProperty("--longest", longest + "ch");
  figure.addEventListener("input", show);
  figure.classList.add("live");
  inputs.forEach(label);
}

async function unpackPlotly() {
  const bytes = Uint8Array.from(atob(stored("plotly")), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const script = document.createElement("script");
  script.textContent = await new Response(stream).text();
  document.head.append(script);
}

// A browser allows only a few WebGL contexts, so a scene lives only while it is on the screen.
// Beneath it lies the still, for when there is no WebGL.
let plotlyReady;
function addScene(figure, { data, layout }) {
  const picture = figure.querySelector(".picture");
  layout = { ...layout, width: undefined, height: undefined, autosize: true };
  if (innerWidth < 600 && layout.scene) { // step back, so that the whole box fits
    const camera = { eye: { x: 2.4, y: 2.4, z: 1.5 } };
    layout = { ...layout, scene: { ...layout.scene, camera }, legend: { orientation: "h", y: 0 } };
  }
  let scene, queue = Promise.resolve();
  function close() {
    if (!scene) return;
    const canvases = [...scene.querySelectorAll(".gl-container canvas")];
    Plotly.purge(scene);
    for (const canvas of canvases) canvas.getContext("webgl")?.getExtension("WEBGL_lose_context")?.loseContext();
    scene.remove();
    scene = undefined;
  }
  async function open() {
    await (plotlyReady ??= unpackPlotly());
    if (scene) return;
    scene = picture.appendChild(document.createElement("div"));
    scene.className = "scene";
    await Plotly.newPlot(scene, data, layout, { responsive: true, displayModeBar: false, scrollZoom: false });
    if (scene.querySelector(".no-webgl")) close();
  }
  let visible = false;
  function update() {
    const wanted = visible && picture.classList.contains("solid");
    queue = queue.then(wanted ? open : close).catch(close);
  }
  new IntersectionObserver((changes) => {
    visible = changes.at(-1).isIntersecting;
    update();
  }).observe(picture);
  // A scene would catch the finger that scrolls the page, so on a phone it waits to be asked for.
  if (!matchMedia("(pointer: coarse), (max-width: 600px)").matches) return picture.classList.add("solid");
  const button = picture.insertAdjacentElement("afterend", document.createElement("button"));
  button.textContent = "▶";
  button.onclick = () => {
    button.textContent = picture.classList.toggle("solid") ? "✕" : "▶";
    update();
  };
}

const live = stored("live");
for (const figure of document.querySelectorAll("figure[data-part]")) {
  const given = live[figure.dataset.part];
  if (given?.frames) addSliders(figure, given);
  if (given?.plotly) addScene(figure, given.plotly);
}

// Paper cannot scroll, so what is too wide shrinks.
addEventListener("beforeprint", () => {
  for (const box of document.querySelectorAll(".scroll")) {
    box.style.cssText = "display: block; width: 0; flex: none";
    box.style.cssText = "--fit: " + Math.min(1, 600 / box.scrollWidth);
  }
});

// Mark the reader's place in the contents.
const entries = [...document.querySelectorAll("nav a")];
if (entries.length) addEventListener("scroll", () => {
  const passed = (entry) => document.getElementById(entry.hash.slice(1)).getBoundingClientRect().top < 100;
  document.querySelector("nav [aria-current]")?.removeAttribute("aria-current");
  const current = entries.findLast(passed);
  current?.setAttribute("aria-current", "location");
  document.querySelector("nav").scrollTop = (current?.offsetTop ?? 0) - innerHeight / 2;
});
