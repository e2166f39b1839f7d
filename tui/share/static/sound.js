// Plays the agent's voice, and captures the visitor's.

const LEAD_SECONDS = 0.1; // covers the network's jitter

/** @type {AudioContext | undefined} */
let context;
/** @type {Set<AudioBufferSourceNode>} */
const scheduled = new Set();
let endsAt = 0;

/**
 * Make sound possible. A browser allows that only during a click or a key press.
 * The context has the stream's rate, because resampling each piece alone would click.
 */
export function wakeSpeaker(rate = context?.sampleRate ?? 24_000) {
  if (context?.sampleRate !== rate) {
    context?.close();
    context = new AudioContext({ sampleRate: rate });
    endsAt = 0;
  }
  context.resume();
  return context;
}

/** Play a rate and 16-bit samples after all earlier ones. @param {ArrayBuffer} frame */
export function play(frame) {
  const rate = new DataView(frame).getUint32(0, true);
  if (!rate) return fallSilent();
  const speaker = wakeSpeaker(rate);
  const samples = Float32Array.from(new Int16Array(frame, 4), (sample) => sample / 32768);
  const buffer = speaker.createBuffer(1, samples.length, rate);
  buffer.copyToChannel(samples, 0);
  const source = new AudioBufferSourceNode(speaker, { buffer });
  source.connect(speaker.destination);
  source.onended = () => scheduled.delete(source);
  scheduled.add(source);
  if (endsAt <= speaker.currentTime) {
    endsAt = Math.ceil((speaker.currentTime + LEAD_SECONDS) * rate) / rate;
  }
  source.start(endsAt);
  endsAt += buffer.duration;
}

function fallSilent() {
  for (const source of scheduled) source.stop();
  scheduled.clear();
  endsAt = 0;
}

/**
 * Open the microphone, and return the function that closes it.
 * @param {number} rate
 * @param {(samples: ArrayBuffer) => void} heard
 */
export async function openMicrophone(rate, heard) {
  if (!isSecureContext) {
    throw new Error("Browsers allow the microphone only over HTTPS. You can still type.");
  }
  const input = new AudioContext({ sampleRate: rate });
  /** @type {MediaStream | undefined} */
  let stream;
  const close = () => {
    for (const track of stream?.getTracks() ?? []) track.stop();
    input.close();
  };
  try {
    stream = await navigator.mediaDevices.getUserMedia({ audio: { echoCancellation: true } });
    await input.audioWorklet.addModule("capture.js");
    const mono = { channelCount: 1, channelCountMode: /** @type {const} */ ("explicit") };
    const capture = new AudioWorkletNode(input, "capture", mono);
    capture.port.onmessage = ({ data }) => heard(data);
    input.createMediaStreamSource(stream).connect(capture).connect(input.destination);
  } catch (cause) {
    close();
    throw new Error(whyNoMicrophone(/** @type {Error} */ (cause)), { cause });
  }
  return close;
}

/** @param {Error} error */
function whyNoMicrophone({ name, message }) {
  if (name === "NotAllowedError") return "The microphone is blocked. Allow it in this site's settings.";
  if (name === "NotFoundError") return "This device has no microphone. You can still type.";
  return `The microphone could not be opened: ${message}`;
}
