// pandoc reads this file as part of a template, so it must hold no dollar sign.

const stored = (id) => JSON.parse(document.getElementById(id).textContent);

function addSliders(figure, { sliders, frames }) {
  const inputs = [...figure.querySelectorAll("input")];
  function show() {
    let frame = 0; // frames are row-major over the sliders
    inputs.forEach((input, i) => {
      const { values } = sliders[i];
      frame = frame * values.length + input.valueAsNumber;
      input.nextElementSibling.textContent = values[input.valueAsNumber];
      input.setAttribute("aria-valuetext", values[input.valueAsNumber]);
    });
    figure.querySelector("img").src = "data:image/webp;base64," + frames[frame];
  }
  // Room for the longest value, so that the track does not move under the pointer.
  const longest = Math.max(...sliders.flatMap(({ values }) => values.map((text) => text.length)));
  figure.style.setProperty("--longest", longest + "ch");
  figure.addEventListener("input", show);
  show();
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
  if (!window.WebGLRenderingContext) return;
  const picture = figure.querySelector(".picture");
  picture.classList.add("solid");
  layout = { ...layout, width: undefined, height: undefined, autosize: true };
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
  new IntersectionObserver((changes) => {
    queue = queue.then(changes.at(-1).isIntersecting ? open : close).catch(close);
  }).observe(picture);
}

const live = stored("live");
for (const figure of document.querySelectorAll("figure[data-file]")) {
  const given = live[figure.dataset.file];
  if (given?.frames) addSliders(figure, given);
  if (given?.plotly) addScene(figure, given.plotly);
}

// Mark the reader's place in the contents.
const entries = [...document.querySelectorAll("nav a")];
addEventListener("scroll", () => {
  const passed = (entry) => document.getElementById(entry.hash.slice(1)).getBoundingClientRect().top < 100;
  document.querySelector("nav [aria-current]")?.removeAttribute("aria-current");
  const current = entries.findLast(passed);
  current?.setAttribute("aria-current", "location");
  document.querySelector("nav").scrollTop = (current?.offsetTop ?? 0) - innerHeight / 2;
});
