//! A file with its options, as a bare body and a query, or as a multipart form.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use serde::de::DeserializeOwned;
use utoipa::{IntoParams, ToSchema};

use super::body::{Body, Expected, MEGABYTE};
use super::extract::{malformed, parse_query};
use crate::import::{excerpt, suggest};
use crate::service::{Code, Error, Load, Result, Service};

/// A file's bytes, in any of the formats.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary, as = HistoryFile)]
pub struct File(Bytes);

/// Its other fields may be the options that the query takes.
#[derive(ToSchema)]
pub struct Form {
    #[schema(inline)]
    file: File,
}

pub struct Upload {
    file: Body,
    query: String,
    /// The parameters that have been asked for.
    known: Vec<String>,
}

impl FromRequest<Arc<Service>> for Upload {
    type Rejection = Error;

    async fn from_request(request: Request, service: &Arc<Service>) -> Result<Self> {
        let (mut query, boundary) = (request.uri().query().unwrap_or_default().to_owned(), boundary(request.headers()));
        let mut file = Body::read(request, service, Expected::File).await?;
        // A small file may unpack to a large one.
        if file.place.is_none() {
            file.place = Some(service.place_for(Load::File).await?);
        }
        if let Some(boundary) = boundary.filter(|_| file.trim_ascii_start().starts_with(b"--")) {
            file.bytes = Form::unpack(file.bytes, boundary, &mut query).await?.file.0;
        }
        Ok(Self { file, query, known: Vec::new() })
    }
}

/// What parts the fields, if the body is said to be a multipart form.
pub fn boundary(headers: &HeaderMap) -> Option<String> {
    multer::parse_boundary(headers.get(CONTENT_TYPE)?.to_str().ok()?).ok()
}

impl Upload {
    /// Reads some of the parameters.
    pub fn take<T: DeserializeOwned + IntoParams>(&mut self) -> Result<T> {
        self.known.extend(T::into_params(|| None).into_iter().map(|parameter| parameter.name));
        parse_query(&self.query)
    }

    /// The file and every parameter, for a caller that reads them itself.
    pub fn into_parts(self) -> (Body, String) {
        (self.file, self.query)
    }

    /// Refuses a parameter that nobody took: a misspelt option would silently change how the file is read.
    pub fn into_file(self) -> Result<Body> {
        match form_urlencoded::parse(self.query.as_bytes())
            .find(|(name, _)| !self.known.iter().any(|known| known == name))
        {
            Some((name, _)) => {
                let hint = suggest(&name, self.known.iter().map(String::as_str), "parameters");
                Err(Code::MalformedRequest
                    .because(format!("`{}` is not a parameter of this route; {hint}", excerpt(&name))))
            }
            None => Ok(self.file),
        }
    }
}

impl Form {
    /// Adds the fields other than its one file to the query.
    async fn unpack(body: Bytes, boundary: String, query: &mut String) -> Result<Self> {
        let broken = |cause: &dyn std::fmt::Display| malformed("the multipart form", &cause);
        let mut form = multer::Multipart::new(futures_util::stream::iter([Ok::<_, Infallible>(body)]), boundary);
        let mut file = None;
        while let Some(field) = form.next_field().await.map_err(|cause| broken(&cause))? {
            let (name, has_file_name) = (field.name().unwrap_or_default().to_owned(), field.file_name().is_some());
            let value = field.bytes().await.map_err(|cause| broken(&cause))?;
            if has_file_name || name == "file" {
                file.replace(value)
                    .map_or(Ok(()), |_| Err(broken(&"it holds more than one file; send one at a time")))?;
            } else if query.len() + value.len() > MEGABYTE {
                return Err(broken(&"its fields pass the limit of 1 MB; send the file in a field named `file`"));
            } else {
                form_urlencoded::Serializer::for_suffix(&mut *query, 0)
                    .append_pair(&name, &String::from_utf8_lossy(&value));
            }
        }
        file.map(|file| Self { file: File(file) })
            .ok_or_else(|| broken(&"it holds no file; send one in a field named `file`"))
    }
}
