/** This browser as Clark's microphone and speaker. The daemon does all the listening. */

import { call, tab, token } from "./api.js";
import { cause, element, notify } from "./dom.js";

const RATE = 16_000;
const RETRY_MS = 1000;
/** Sound is dropped rather than sent late. */
const MOST_UNSENT_BYTES = 64_000;

const button = element("microphone", HTMLElement);
/** @type {Line | null} */
let line = null;

class Line {
  context = new AudioContext({ sampleRate: RATE, latencyHint: "interactive" });
  /** @type {WebSocket | null} */
  socket = null;
  /** @type {Promise<MediaStream> | null} */
  stream = null;
  /** The press that turned it on also stands for the wake phrase. */
  isToListen = true;

  async start() {
    await this.context.audioWorklet.addModule("/pcm.js");
    const worklet = new AudioWorkletNode(this.context, "pcm", { channelCount: 1, channelCountMode: "explicit" });
    worklet.connect(this.context.destination);
    worklet.port.onmessage = ({ data }) => {
      const { socket, stream } = this;
      if (stream && socket?.readyState === WebSocket.OPEN && socket.bufferedAmount < MOST_UNSENT_BYTES)
        socket.send(data);
    };
    this.connect(worklet);
  }

  /** @param {AudioWorkletNode} worklet */
  connect(worklet) {
    if (line !== this) return;
    const socket = (this.socket = new WebSocket(`ws://${location.host}/view/voice`));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => socket.send(JSON.stringify({ token: token(), tab }));
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") this.take(JSON.parse(data), worklet).catch(fail);
      else worklet.port.postMessage(data, [data]);
    };
    socket.onclose = () => {
      this.release();
      setTimeout(() => this.connect(worklet), RETRY_MS);
    };
  }

  /** @param {{ error?: string, muted?: boolean, state?: string }} news @param {AudioWorkletNode} worklet */
  async take({ error, muted, state }, worklet) {
    if (error) throw new Error(error);
    if (muted) return this.release();
    if (this.isToListen && state === "asleep") {
      this.isToListen = false;
      listen();
    }
    if (this.stream) return;
    // Clark tells voices apart by level, which automatic gain would even out.
    const audio = { echoCancellation: true, noiseSuppression: false, autoGainControl: false };
    const asked = (this.stream = navigator.mediaDevices.getUserMedia({ audio }));
    const stream = await asked;
    if (this.stream !== asked) return;
    stream.getTracks()[0].onended = () => fail(new Error("The browser's microphone was unplugged."));
    this.context.createMediaStreamSource(stream).connect(worklet);
  }

  /** Muting closes the browser's microphone too. */
  release() {
    this.stream?.then((stream) => stream.getTracks().forEach((track) => track.stop())).catch(() => {});
    this.stream = null;
  }
}

export function listen() {
  call("POST", `/view/listen?tab=${tab}`).catch(notify);
}

function stop() {
  line?.release();
  line?.socket?.close();
  line?.context.close();
  line = null;
  button.ariaPressed = "false";
}

/** @param {unknown} error */
function fail(error) {
  stop();
  const isRefused = error instanceof DOMException && error.name === "NotAllowedError";
  notify(isRefused ? "The browser may not use the microphone. Allow it in the address bar." : cause(error));
}

button.addEventListener("click", () => {
  if (line) return stop();
  line = new Line();
  button.ariaPressed = "true";
  line.start().catch(fail);
});
