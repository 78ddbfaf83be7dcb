// Every text of the page, in French and in English. The type of `EN` makes tsc report one that is missing.
/** @import { Locale } from "./types.d.ts" */

/** @typedef {(count: number) => string} Counted */
/** @typedef {(name: string) => string} Named */

/** French keeps the singular for zero. @type {(count: number, one: string, several: string) => string} */
const countFr = (count, one, several) => `${count} ${count < 2 ? one : several}`;
/** @type {(count: number, one: string, several: string) => string} */
const countEn = (count, one, several) => `${count} ${count === 1 ? one : several}`;

/** @type {(rate: number, locale: Locale) => string} */
const percent = (rate, locale) => (rate / 100).toLocaleString(locale, { style: "percent", maximumFractionDigits: 2 });

const FR = {
  // The frame
  labels: {
    skip: "Aller au contenu",
    review: "Revue du pré-audit RGAA",
    side: "Avancement et navigation",
    bulk: "Accepter en lot",
    filter: "Questions à parcourir",
    shortcuts: "Raccourcis clavier",
    useKeys: "Activer les raccourcis à une touche",
    themes: "Thèmes et questions ouvertes",
  },
  otherLocale: /** @type {Locale} */ ("en"),
  otherLanguage: "English",
  places: { questions: "Questions", grid: "Grille", summary: "Bilan" },
  filters: { open: "Ouvertes", answered: "Déjà répondues", agent: "Répondues par un agent", all: "Toutes" },
  actions: {
    compliant: "Conforme",
    fault: "Non conforme",
    notApplicable: "Non applicable",
    accept: "Accepter la proposition",
    withdraw: "Retirer la réponse",
    previous: "Précédente",
    next: "Suivante",
    undo: "Annuler la dernière réponse",
    send: "Envoyer vers Ara",
  },
  formKeys: [
    ["Ctrl+Entrée", "Valider un formulaire"],
    ["Échap", "Fermer un formulaire"],
  ],
  statuses: {
    COMPLIANT: "Conforme",
    NOT_COMPLIANT: "Non conforme",
    NOT_APPLICABLE: "Non applicable",
    NOT_TESTED: "Non testé",
  },
  /** @type {(answered: number, total: number) => string} */
  progress: (answered, total) => `${countFr(answered, "question traitée", "questions traitées")} sur ${total}`,
  /** @type {Counted} */
  open: (count) => (count < 2 ? " question ouverte" : " questions ouvertes"),
  newTab: "(nouvel onglet)",
  cancel: "Annuler",

  // What is announced
  loading: "Chargement…",
  saving: "Enregistrement…",
  /** @type {Named} */
  saved: (status) => `Réponse enregistrée\u00a0: ${status.toLowerCase()}.`,
  /** @type {Counted} */
  accepted: (count) => `${countFr(count, "proposition acceptée", "propositions acceptées")}.`,
  withdrawn: "Réponse retirée.",
  undone: "Dernière réponse annulée.",
  /** @type {Counted} */
  left: (count) => (count === 0 ? "Tout est traité." : `Il reste ${countFr(count, "question", "questions")}.`),
  /** @type {Counted} */
  fitting: (count) => `${countFr(count, "question", "questions")} à parcourir.`,
  noOtherQuestion: "Aucune autre question à parcourir avec ce filtre.",
  unreachable: "Le serveur ne répond pas. Vérifiez que la commande a11yfarm review tourne toujours, puis réessayez.",
  /** @type {(status: number) => string} */
  refused: (status) => `Le serveur a refusé la demande (erreur ${status}).`,

  // A question
  /** @type {(at: number, total: number) => string} */
  position: (at, total) => `question ${at} sur ${total}`,
  answer: "Répondre",
  answered: "Réponse enregistrée",
  partlyAnswered: "Réponse partielle",
  agentAnswered: "Répondu par un agent",
  coversTheRest: "La prochaine réponse vaudra pour ce qui reste ouvert.",
  replaces: "Une nouvelle réponse remplacera celle-ci.",
  by: { person: "par une personne", agent: "par un agent" },
  proposal: "Proposition",
  bases: { measured: "Mesuré", suspected: "Défaut soupçonné", unflagged: "Rien de signalé" },
  unflaggedMeans:
    "«\u00a0Rien de signalé\u00a0» veut seulement dire qu’aucune règle n’a rien vu, pas que c’est conforme.",
  measured: "Ce qui a été mesuré",
  toTry: "À essayer sur la page",
  /** @type {Counted} */
  elements: (count) => countFr(count, "élément", "éléments"),
  suspected: "Suspect",
  /** @type {(n: number) => string} */
  pictureOf: (n) => `Capture de l’élément ${n}`,
  /** @type {(n: number) => string} */
  codeOf: (n) => `Sélecteur et code de l’élément ${n}`,
  criteria: "Critères",
  seldom: "Critères qui s’appliquent rarement",
  seldomMeans:
    "«\u00a0Conforme\u00a0» les rend non applicables. Cochez d’abord ceux qui s’appliquent ici et sont respectés.",
  /** @type {Counted} */
  pages: (count) => countFr(count, "page", "pages"),
  showPages: "Liens et dossiers des pages",
  /** @type {Named} */
  dossier: (page) => `Dossier de la page ${page}`,
  viewsTitle: "Vues",
  views: {
    desktop: "Sur ordinateur",
    narrow: "À 320\u00a0px de large",
    zoomed: "Agrandie à 200\u00a0%",
    spaced: "Texte espacé",
    unstyled: "Sans styles",
    focus: "États de focus",
  },
  /** @type {(view: string, page: string) => string} */
  viewOf: (view, page) => `${view}, page ${page}`,
  /** @type {Named} */
  screenshot: (view) => `Capture\u00a0: ${view}`,
  /** @type {Named} */
  openAlone: (view) => `Ouvrir l’image seule\u00a0: ${view}`,
  reading: "Lecture d’écran",
  readingIsSimulated: "Cette lecture est simulée\u00a0: elle ne remplace pas un essai avec un lecteur d’écran.",

  // The fault form
  faultTitle: "Décrire la non-conformité",
  note: "Constat (obligatoire)",
  noteHint: "En français\u00a0: il figurera dans le rapport.",
  failedCriteria: "Critères non respectés (au moins un)",
  failedElements: "Éléments en défaut (au moins un)",
  allElements: "Tous les éléments",
  fix: "Correction recommandée",
  impact: "Impact sur l’usager",
  noImpact: "Non précisé",
  impacts: { MINOR: "Mineur", MAJOR: "Majeur", BLOCKING: "Bloquant" },
  quickWin: "Facile à corriger",
  restIsCompliant: "Le reste est conforme",
  restReplaces: "Le reste est conforme (remplace toute la réponse précédente)",
  save: "Enregistrer",
  noteMissing: "Rédigez le constat.",
  criteriaMissing: "Cochez au moins un critère.",
  elementsMissing: "Cochez au moins un élément.",

  // Proposals in bulk
  bulkTitle: "Accepter des propositions en lot",
  bulkHint: "Seules les propositions fondées sur une mesure sont cochées d’avance.",
  /** @type {Named} */
  wholeTheme: (theme) => `Tout le thème ${theme}`,
  /** @type {Counted} */
  acceptSome: (count) => `Accepter ${countFr(count, "proposition", "propositions")}`,
  proposalsMissing: "Cochez au moins une proposition.",

  // The grid
  gridTitle: "Grille des critères par page",
  gridHint: "Une case soulignée mène à sa première question ouverte, ou à défaut à sa première question.",
  criterion: "Critère",
  /** @type {(criterion: string, page: string) => string} */
  cell: (criterion, page) => `critère ${criterion}, page ${page}`,

  // The summary, and Ara
  allAnswered: "Toutes les questions ont une réponse",
  summarySoFar: "Bilan provisoire",
  /** @type {Counted} */
  stillOpen: (count) => `${countFr(count, "question reste ouverte", "questions restent ouvertes")}.`,
  rate: "Taux de conformité",
  /** @type {(rate: number) => string} */
  percent: (rate) => percent(rate, "fr"),
  noRate: "Le taux ne peut pas encore être calculé.",
  rateIsProvisional: "Ce taux est provisoire\u00a0: des critères restent non testés.",
  unscanned: "Pages qui n’ont pas pu être analysées",
  downloads: "Téléchargements",
  exports: {
    html: "Rapport (HTML)",
    xlsx: "Grille d’audit (XLSX)",
    csv: "Tickets (CSV)",
    statement: "Projet de déclaration d’accessibilité",
  },
  araUpdates: "L’envoi met à jour l’audit qui existe dans Ara.",
  araCreates: "L’envoi crée un audit dans Ara.",
  reportIsPublic: "Toute personne qui a le lien du rapport pourra le lire, et ce définitivement.",
  araKeeps: "Les résultats saisis par une personne dans Ara sont conservés.",
  auditName: "Nom de l’audit (obligatoire)",
  auditor: "Votre nom (obligatoire)",
  email: "Votre adresse e-mail",
  emailHint: "Facultative si a11yfarm est connecté à votre compte Ara. Exemple\u00a0: nom@exemple.fr",
  auditNameMissing: "Donnez un nom à l’audit.",
  auditorMissing: "Indiquez votre nom.",
  emailInvalid: "Indiquez une adresse de la forme nom@exemple.fr.",
  send: "Envoyer",
  createAndSend: "Créer l’audit et envoyer",
  sending: "Envoi en cours, cela peut prendre une minute…",
  sendingDone: "Envoi terminé.",
  sent: "Résultat de l’envoi",
  editIdIsSecret: "Notez cet identifiant et gardez-le secret, car il permet de modifier l’audit\u00a0:",
};

/** @type {typeof FR} */
const EN = {
  // The frame
  labels: {
    skip: "Skip to content",
    review: "RGAA pre-audit review",
    side: "Progress and navigation",
    bulk: "Accept in bulk",
    filter: "Questions to go through",
    shortcuts: "Keyboard shortcuts",
    useKeys: "Use single-key shortcuts",
    themes: "Themes and open questions",
  },
  otherLocale: "fr",
  otherLanguage: "Français",
  places: { questions: "Questions", grid: "Grid", summary: "Summary" },
  filters: { open: "Open", answered: "Already answered", agent: "Answered by an agent", all: "All" },
  actions: {
    compliant: "Compliant",
    fault: "Not compliant",
    notApplicable: "Not applicable",
    accept: "Accept the proposal",
    withdraw: "Withdraw the answer",
    previous: "Previous",
    next: "Next",
    undo: "Undo the last answer",
    send: "Send to Ara",
  },
  formKeys: [
    ["Ctrl+Enter", "Submit a form"],
    ["Escape", "Close a form"],
  ],
  statuses: {
    COMPLIANT: "Compliant",
    NOT_COMPLIANT: "Not compliant",
    NOT_APPLICABLE: "Not applicable",
    NOT_TESTED: "Not tested",
  },
  progress: (answered, total) => `${answered} of ${countEn(total, "question", "questions")} answered`,
  open: (count) => (count === 1 ? " open question" : " open questions"),
  newTab: "(new tab)",
  cancel: "Cancel",

  // What is announced
  loading: "Loading…",
  saving: "Saving…",
  saved: (status) => `Answer saved: ${status.toLowerCase()}.`,
  accepted: (count) => `${countEn(count, "proposal", "proposals")} accepted.`,
  withdrawn: "Answer withdrawn.",
  undone: "Last answer undone.",
  left: (count) => (count === 0 ? "No open question is left." : `${countEn(count, "question", "questions")} left.`),
  fitting: (count) => `${countEn(count, "question", "questions")} to go through.`,
  noOtherQuestion: "No other question to go through with this filter.",
  unreachable: "The server does not answer. Check that a11yfarm review is still running, then try again.",
  refused: (status) => `The server refused the request (error ${status}).`,

  // A question
  position: (at, total) => `question ${at} of ${total}`,
  answer: "Answer",
  answered: "Saved answer",
  partlyAnswered: "Partial answer",
  agentAnswered: "Answered by an agent",
  coversTheRest: "The next answer will cover what is still open.",
  replaces: "A new answer will replace this one.",
  by: { person: "by a person", agent: "by an agent" },
  proposal: "Proposal",
  bases: { measured: "Measured", suspected: "Suspected fault", unflagged: "Nothing flagged" },
  unflaggedMeans: "“Nothing flagged” only means that no rule saw anything, not that it is compliant.",
  measured: "What was measured",
  toTry: "To try on the page",
  elements: (count) => countEn(count, "element", "elements"),
  suspected: "Suspected",
  pictureOf: (n) => `Screenshot of element ${n}`,
  codeOf: (n) => `Selector and markup of element ${n}`,
  criteria: "Criteria",
  seldom: "Criteria that seldom apply",
  seldomMeans: "“Compliant” makes them not applicable. First tick those that apply here and are met.",
  pages: (count) => countEn(count, "page", "pages"),
  showPages: "Links and dossiers of the pages",
  dossier: (page) => `Dossier of page ${page}`,
  viewsTitle: "Views",
  views: {
    desktop: "On a desktop",
    narrow: "320\u00a0px wide",
    zoomed: "Zoomed to 200%",
    spaced: "With spaced text",
    unstyled: "Without styles",
    focus: "Focus states",
  },
  viewOf: (view, page) => `${view}, page ${page}`,
  screenshot: (view) => `Screenshot: ${view}`,
  openAlone: (view) => `Open the image alone: ${view}`,
  reading: "Screen reading",
  readingIsSimulated: "This reading is simulated: it does not replace a trial with a screen reader.",

  // The fault form
  faultTitle: "Describe the fault",
  note: "Finding (required)",
  noteHint: "In French: it goes in the report.",
  failedCriteria: "Criteria that fail (at least one)",
  failedElements: "Elements at fault (at least one)",
  allElements: "All elements",
  fix: "Recommended fix",
  impact: "Impact on users",
  noImpact: "Not stated",
  impacts: { MINOR: "Minor", MAJOR: "Major", BLOCKING: "Blocking" },
  quickWin: "Quick win",
  restIsCompliant: "The rest is compliant",
  restReplaces: "The rest is compliant (replaces the whole earlier answer)",
  save: "Save",
  noteMissing: "Write the finding.",
  criteriaMissing: "Tick at least one criterion.",
  elementsMissing: "Tick at least one element.",

  // Proposals in bulk
  bulkTitle: "Accept proposals in bulk",
  bulkHint: "Only proposals that rest on a measurement are ticked for you.",
  wholeTheme: (theme) => `The whole theme ${theme}`,
  acceptSome: (count) => `Accept ${countEn(count, "proposal", "proposals")}`,
  proposalsMissing: "Tick at least one proposal.",

  // The grid
  gridTitle: "Grid of criteria by page",
  gridHint: "An underlined cell leads to its first open question, or else to its first question.",
  criterion: "Criterion",
  cell: (criterion, page) => `criterion ${criterion}, page ${page}`,

  // The summary, and Ara
  allAnswered: "Every question has an answer",
  summarySoFar: "Summary so far",
  stillOpen: (count) => `${countEn(count, "question is", "questions are")} still open.`,
  rate: "Compliance rate",
  percent: (rate) => percent(rate, "en"),
  noRate: "The rate cannot be worked out yet.",
  rateIsProvisional: "This rate is provisional: some criteria are not tested.",
  unscanned: "Pages that could not be scanned",
  downloads: "Downloads",
  exports: {
    html: "Report (HTML)",
    xlsx: "Audit grid (XLSX)",
    csv: "Tickets (CSV)",
    statement: "Draft accessibility statement",
  },
  araUpdates: "Sending updates the audit that exists in Ara.",
  araCreates: "Sending creates an audit in Ara.",
  reportIsPublic: "Anyone with the report’s link will be able to read it, for good.",
  araKeeps: "Results that a person entered in Ara are kept.",
  auditName: "Name of the audit (required)",
  auditor: "Your name (required)",
  email: "Your e-mail address",
  emailHint: "Optional if a11yfarm is signed in to your Ara account. Example: name@example.org",
  auditNameMissing: "Give the audit a name.",
  auditorMissing: "Give your name.",
  emailInvalid: "Give an address of the form name@example.org.",
  send: "Send",
  createAndSend: "Create the audit and send",
  sending: "Sending, which may take a minute…",
  sendingDone: "Sending has ended.",
  sent: "Outcome of the sending",
  editIdIsSecret: "Note this identifier and keep it secret, since it lets anyone change the audit:",
};

/** @type {Locale} */
export let locale = "fr";
export let words = FR;

/** @param {Locale} chosen */
export function setLocale(chosen) {
  locale = chosen;
  words = chosen === "fr" ? FR : EN;
}
