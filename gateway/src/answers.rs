//! Answers to a pre-audit's questions: kept at once, and written to Ara when asked.

use a11yfarm_ara::EditId;
use a11yfarm_pre_audit::{
    questionnaire::{Answer, Book, Taken},
    render::Deliverable,
    sync::{self, Delivery, Outcome, Record},
};
use a11yfarm_proto::{Failure, FailureCode, PreAuditRequest, Result};
use a11yfarm_rgaa::{Locale, judge::Author};

use crate::{Caller, Listener, ara::failure, export::aside, judged::Judged};

impl Caller {
    /// That job, or the latest pre-audit of that Ara audit. Ara is not asked.
    pub(crate) async fn find_pre_audit(&self, job_id: Option<&str>, id: Option<&EditId>) -> Result<Judged> {
        let job = match (job_id, id) {
            (Some(job_id), _) => self.api.job(job_id).await?,
            (None, Some(id)) => self.pre_audit_of(id).await?,
            (None, None) => return Err(Failure::invalid("uniqueId", "give the Ara audit's id, or jobId")),
        };
        self.judge(job).await
    }

    /// The same, with what people have entered in that audit.
    pub async fn open_pre_audit(&self, job_id: Option<&str>, id: Option<&EditId>) -> Result<Judged> {
        let mut judged = self.find_pre_audit(job_id, id).await?;
        if let Some(id) = id {
            self.read_entered(&mut judged, id).await?;
        }
        Ok(judged)
    }

    pub async fn read_entered(&self, judged: &mut Judged, id: &EditId) -> Result<()> {
        let (audit, record) = self.audit_and_record(id).await?;
        self.tie(judged, id, &record, None).await?;
        let client = self.ara.client().map_err(failure)?;
        judged.entered = sync::entered(&client, &audit, record, &judged.audit).await.map_err(failure)?;
        judged
            .questionnaire
            .close(judged.entered.iter().filter(|it| it.status.is_some()).map(|it| (it.page, it.criterion)));
        Ok(())
    }

    /// From now on its answers are that audit's. Once it is written there, the audit keeps those of its site too.
    pub(crate) async fn tie(
        &self,
        judged: &mut Judged,
        id: &EditId,
        record: &Record,
        delivery: Option<Delivery>,
    ) -> Result<()> {
        judged.shelf.tie_to(id, record, delivery).await.map_err(failure)?;
        if delivery.is_some() {
            return self.change_answers(judged, |_, _| Ok(())).await;
        }
        let book = judged.shelf.load().await.map_err(failure)?;
        judged.set_book(book);
        Ok(())
    }

    /// The book is read again under a lock, so that nobody's answers are lost.
    async fn change_answers<T>(
        &self,
        judged: &mut Judged,
        change: impl FnOnce(&Judged, &mut Book) -> Result<T>,
    ) -> Result<T> {
        let lock = self.ara.service.farm.note(&self.ara.organisation, &format!("answers {}", judged.shelf.name()));
        let work = async {
            let mut book = judged.shelf.load().await.map_err(failure)?;
            let had_some = !book.entries().is_empty();
            let outcome = change(judged, &mut book)?;
            if had_some || !book.entries().is_empty() {
                judged.shelf.save(&book).await.map_err(failure)?;
            }
            Ok::<_, Failure>((book, outcome))
        };
        let (book, outcome) = lock.alone(work).await?;
        judged.set_book(book);
        Ok(outcome)
    }

    pub async fn answer(&self, judged: &mut Judged, answers: &[Answer], by: Author) -> Result<Taken> {
        let refused = |why| FailureCode::InvalidArgument.because(why);
        self.change_answers(judged, |judged, book| judged.questionnaire.take(book, answers, by).map_err(refused)).await
    }

    pub async fn undo(&self, judged: &mut Judged, taken: &Taken) -> Result<()> {
        self.change_answers(judged, |_, book| {
            book.forget(&taken.at);
            Ok(())
        })
        .await
    }

    /// Writes the verdicts and the answers to an audit, in the way in which this pre-audit was first written there.
    pub async fn send_answers(
        &self,
        judged: &mut Judged,
        id: &EditId,
        locale: Locale,
        listener: &dyn Listener,
    ) -> Result<Outcome> {
        let request =
            PreAuditRequest { write: true, locale: Some(locale.as_str().to_owned()), ..PreAuditRequest::default() };
        self.send(id.clone(), &request, judged.shelf.delivery().unwrap_or_default(), judged, listener).await
    }
}

impl Judged {
    /// Whether it has been written to the audit that it was last read with.
    pub fn is_written(&self) -> bool {
        self.shelf.delivery().is_some()
    }

    /// As [`Self::write`], off the threads that serve other calls.
    pub async fn render(self, deliverable: Deliverable, locale: Locale) -> Result<Vec<u8>> {
        aside(move || self.write(deliverable, locale)).await?
    }

    pub fn write(&self, deliverable: Deliverable, locale: Locale) -> Result<Vec<u8>> {
        deliverable.write(&self.whole(), &self.progress(), locale).map_err(|why| FailureCode::Internal.because(why))
    }
}
