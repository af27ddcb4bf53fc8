//! The files of a Hugging Face model folder.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::path::Path;

use half::{bf16, f16};
use memmap2::Mmap;
use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::LoadError;
use crate::kernels::HEAD;

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, LoadError> {
    let bytes = std::fs::read(path).map_err(|cause| LoadError::file(path, cause))?;
    serde_json::from_slice(&bytes).map_err(|cause| LoadError::file(path, cause))
}

#[derive(Deserialize)]
pub struct Config {
    pub d_model: usize,
    pub num_mel_bins: usize,
    pub vocab_size: usize,
    pub encoder_layers: usize,
    pub decoder_layers: usize,
    pub encoder_ffn_dim: usize,
    pub decoder_ffn_dim: usize,
    encoder_attention_heads: usize,
    decoder_attention_heads: usize,
}

impl Config {
    pub fn read(folder: &Path) -> Result<Self, LoadError> {
        let config: Self = read_json(&folder.join("config.json"))?;
        let heads = [config.encoder_attention_heads, config.decoder_attention_heads];
        if heads.iter().any(|count| count.checked_mul(HEAD) != Some(config.d_model)) {
            return Err(LoadError::Unsupported(format!("its attention heads are not {HEAD} wide")));
        }
        if config.decoder_layers == 0 {
            return Err(LoadError::Unsupported("it has no decoder".into()));
        }
        Ok(config)
    }
}

/// The mapped safetensors files. They are dropped once the weights are quantized.
pub struct Weights {
    shards: Vec<Shard>,
}

struct Shard {
    map: Mmap,
    data_start: usize,
    metadata: Metadata,
}

#[derive(Deserialize)]
struct ShardIndex {
    weight_map: HashMap<String, String>,
}

impl Shard {
    fn open(path: &Path) -> Result<Self, LoadError> {
        let file = File::open(path).map_err(|cause| LoadError::file(path, cause))?;
        // SAFETY: model files are put in place by renaming and never written again, and the map lasts only while
        // the model loads.
        let map = unsafe { Mmap::map(&file) }.map_err(|cause| LoadError::file(path, cause))?;
        let (header, metadata) = SafeTensors::read_metadata(&map).map_err(|cause| LoadError::file(path, cause))?;
        Ok(Self { map, data_start: size_of::<u64>() + header, metadata })
    }
}

impl Weights {
    pub fn open(folder: &Path) -> Result<Self, LoadError> {
        let (whole, index) = (folder.join("model.safetensors"), folder.join("model.safetensors.index.json"));
        let paths: BTreeSet<_> = if whole.exists() || !index.exists() {
            [whole].into()
        } else {
            read_json::<ShardIndex>(&index)?.weight_map.values().map(|name| folder.join(name)).collect()
        };
        Ok(Self { shards: paths.iter().map(|path| Shard::open(path)).collect::<Result<_, _>>()? })
    }

    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor<'_>, LoadError> {
        let name = format!("model.{name}");
        let wrong = |fault: String| LoadError::Unsupported(format!("the tensor {name} {fault}"));
        let found = self.shards.iter().find_map(|shard| Some((shard, shard.metadata.info(&name)?)));
        let (shard, info) = found.ok_or_else(|| wrong("is missing".into()))?;
        if info.shape != shape || shape.contains(&0) {
            return Err(wrong(format!("has the shape {:?} where config.json implies {shape:?}", info.shape)));
        }
        let format = match info.dtype {
            Dtype::F32 => Format::F32,
            Dtype::F16 => Format::F16,
            Dtype::BF16 => Format::Bf16,
            other => return Err(wrong(format!("holds {other:?}, not floats"))),
        };
        let bytes = &shard.map[shard.data_start..][info.data_offsets.0..info.data_offsets.1];
        Ok(Tensor { bytes, format })
    }

    pub fn floats(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, LoadError> {
        Ok(self.tensor(name, shape)?.floats())
    }
}

#[derive(Clone, Copy)]
enum Format {
    F32,
    F16,
    Bf16,
}

/// Floats as the file stores them.
#[derive(Clone, Copy)]
pub struct Tensor<'a> {
    bytes: &'a [u8],
    format: Format,
}

impl Tensor<'_> {
    /// Consecutive runs of `length` values.
    pub fn rows(self, length: usize) -> impl Iterator<Item = Self> {
        let size = if matches!(self.format, Format::F32) { 4 } else { 2 };
        self.bytes.chunks(length * size).map(move |bytes| Self { bytes, ..self })
    }

    pub fn floats(self) -> Vec<f32> {
        let halves = self.bytes.as_chunks().0.iter();
        match self.format {
            Format::F32 => self.bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
            Format::F16 => halves.map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect(),
            Format::Bf16 => halves.map(|&bytes| bf16::from_le_bytes(bytes).to_f32()).collect(),
        }
    }
}
