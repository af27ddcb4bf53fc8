//! A voice's VITS network, run in two halves: ids to frames, and a few frames at a time to sound.

use std::fs::File;
use std::ops::{ControlFlow, Range};
use std::path::Path;

use rten::{Model, NodeId, ValueOrView};
use rten_onnx::onnx::ModelProto;
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};

use crate::Error;
use crate::config::Scales;
use crate::phonemes::Sentence;

/// With this many frames on each side of a slice, it joins its neighbours without a seam.
const CONTEXT: usize = 12;
/// A frame is about 12 ms. Slices double from the first size, which is what the listener waits for,
/// to the largest, which bounds memory and the time to stop.
const FIRST_SLICE: usize = 12;
const LARGEST_SLICE: usize = 96;

pub struct Network {
    model: Model,
    ids: NodeId,
    length: NodeId,
    scales: NodeId,
    speaker: Option<NodeId>,
    sound: NodeId,
    split: Option<Split>,
}

/// The values between the halves.
#[derive(Clone, Copy)]
struct Split {
    /// How many frames each id lasts.
    durations: NodeId,
    /// What the decoder is given.
    frames: NodeId,
}

/// The names of the durations and the frames. They differ between exports, but their places do not.
fn inner_names(onnx: &Path) -> Result<[Option<String>; 2], Error> {
    let file = File::open(onnx).map_err(|cause| Error::bad_file(onnx, cause))?;
    let graph = ModelProto::parse_file(file).map_err(|cause| Error::bad_file(onnx, cause))?.graph;
    let nodes = graph.map(|graph| graph.node).unwrap_or_default();
    let rounding = nodes.iter().find(|node| node.op_type.as_deref() == Some("Ceil"));
    let decoder = nodes.iter().find(|node| node.input.get(1).is_some_and(|name| name == "dec.conv_pre.weight"));
    Ok([rounding.and_then(|node| node.output.first().cloned()), decoder.map(|node| node.input[0].clone())])
}

impl Network {
    pub fn load(onnx: &Path) -> Result<Self, Error> {
        let inner = inner_names(onnx)?;
        let model = Model::load_file(onnx).map_err(|cause| Error::bad_file(onnx, cause))?;
        let node = |name| model.node_id(name).map_err(|cause| Error::bad_file(onnx, cause));
        let [durations, frames] = inner.map(|name| model.find_node(&name?));
        Ok(Self {
            ids: node("input")?,
            length: node("input_lengths")?,
            scales: node("scales")?,
            // In a voice with one speaker, this name belongs to a table of weights.
            speaker: model.find_node("sid").filter(|node| model.input_ids().contains(node)),
            sound: node("output")?,
            split: durations.zip(frames).map(|(durations, frames)| Split { durations, frames }),
            model,
        })
    }

    /// Hands the sentence's sound to `sink`: in slices, or whole if the network has no known halves.
    pub fn run(
        &self,
        sentence: &Sentence,
        scales: Scales,
        sink: &mut dyn FnMut(&[f32]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Error> {
        // Without durations there is no telling where the unheard ids start.
        let ids = if self.split.is_some() { sentence.ids.clone() } else { sentence.heard_ids() };
        let count = ids.len();
        let inputs = vec![
            (self.ids, NdTensor::from_data([1, count], ids).into()),
            (self.length, NdTensor::from([count as i32]).into()),
            (self.scales, NdTensor::from([scales.noise_scale, scales.length_scale, scales.noise_w]).into()),
        ];
        let Some(split) = self.split else {
            let [sound] = self.evaluate(inputs, [self.sound])?;
            return Ok(sink(&sound.into_data()));
        };
        let [frames, durations] = self.evaluate(inputs, [split.frames, split.durations])?;
        let frames: NdTensor<f32, 3> = frames.try_into().map_err(Error::inference)?;
        let heard = (durations.iter().take(sentence.heard).sum::<f32>() as usize).min(frames.size(2));
        let (mut start, mut size) = (0, FIRST_SLICE);
        while start < heard {
            let end = (start + size).min(heard);
            if sink(&self.decode(split, &frames, start..end)?).is_break() {
                return Ok(ControlFlow::Break(()));
            }
            (start, size) = (end, (size * 2).min(LARGEST_SLICE));
        }
        Ok(ControlFlow::Continue(()))
    }

    fn decode(&self, split: Split, frames: &NdTensor<f32, 3>, slice: Range<usize>) -> Result<Vec<f32>, Error> {
        let padded = slice.start.saturating_sub(CONTEXT)..(slice.end + CONTEXT).min(frames.size(2));
        let input = frames.slice((.., .., padded.clone())).to_tensor();
        let [sound] = self.evaluate(vec![(split.frames, input.into())], [self.sound])?;
        let sound = sound.into_data();
        let hop = sound.len() / padded.len();
        Ok(sound[(slice.start - padded.start) * hop..(slice.end - padded.start) * hop].to_vec())
    }

    fn evaluate<const N: usize>(
        &self,
        mut inputs: Vec<(NodeId, ValueOrView)>,
        outputs: [NodeId; N],
    ) -> Result<[Tensor<f32>; N], Error> {
        // Both halves of a voice with several speakers need to know which: the first.
        inputs.extend(self.speaker.map(|node| (node, NdTensor::from([0]).into())));
        let values = self.model.run(inputs, &outputs, None).map_err(Error::inference)?;
        let tensors: Result<Vec<Tensor<f32>>, _> = values.into_iter().map(Tensor::try_from).collect();
        tensors.map_err(Error::inference)?.try_into().map_err(|_| Error::inference("an output is missing"))
    }
}
