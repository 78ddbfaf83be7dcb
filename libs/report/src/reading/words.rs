//! Roles and states, as a screen reader might say them.

use a11yfarm_proto::{Locale, ReadNode};

/// Chromium's name for a role, the French, and the English where that differs from the name.
const ROLES: &str = "RootWebArea=page=page,Iframe=cadre=frame,banner=bannière,navigation=navigation,main=contenu principal,\
    contentinfo=pied de page=content info,complementary=complémentaire,region=région,search=recherche,form=formulaire,\
    article=article,heading=titre,link=lien,button=bouton,DisclosureTriangle=bouton=button,\
    DisclosureTriangleGrouped=bouton=button,image=image,figure=figure,Figcaption=légende=caption,caption=légende,\
    list=liste,listitem=élément=item,DescriptionList=liste de définitions=description list,term=terme,\
    definition=définition,table=tableau,grid=grille,row=ligne,cell=cellule,gridcell=cellule=cell,\
    columnheader=en-tête de colonne=column header,rowheader=en-tête de ligne=row header,textbox=champ de saisie=text field,\
    searchbox=champ de recherche=search field,checkbox=case à cocher=check box,radio=bouton radio=radio button,\
    radiogroup=groupe de boutons radio=radio group,switch=interrupteur,combobox=liste déroulante=combo box,\
    listbox=liste de choix=list box,option=option,slider=curseur,spinbutton=champ numérique=spin button,\
    progressbar=barre de progression=progress bar,meter=jauge,group=groupe,menu=menu,menubar=barre de menus=menu bar,\
    menuitem=élément de menu=menu item,menuitemcheckbox=case de menu=menu check box,\
    menuitemradio=choix de menu=menu radio item,tablist=liste d’onglets=tab list,tab=onglet,\
    tabpanel=panneau d’onglet=tab panel,tree=arborescence,treeitem=élément d’arborescence=tree item,\
    toolbar=barre d’outils,dialog=boîte de dialogue,alertdialog=boîte d’alerte=alert dialog,alert=alerte,status=statut,\
    log=journal,tooltip=infobulle,separator=séparateur,blockquote=citation=quotation,Video=vidéo=video,Audio=audio=audio,\
    Canvas=zone de dessin=canvas,Date=champ de date=date field,generic=sans rôle=no role";

/// Unless they have a name, only what they hold is said.
const SILENT: &str = "paragraph LabelText Legend strong emphasis code mark time rowgroup MenuListPopup LayoutTable \
    LayoutTableRow LayoutTableCell Abbr superscript subscript sectionheader sectionfooter IframePresentational";

pub fn is_silent(node: &ReadNode) -> bool {
    let has_no_name = node.name.is_empty() || node.role.starts_with("Layout");
    has_no_name && SILENT.split(' ').any(|role| role == node.role)
}

const NAMED: &str = "link button image textbox searchbox checkbox radio switch combobox listbox slider spinbutton \
    menuitem tab dialog alertdialog Iframe heading progressbar";

pub fn needs_name(node: &ReadNode) -> bool {
    NAMED.split(' ').any(|role| role == node.role)
}

pub fn role(role: &str, locale: Locale) -> &str {
    let words = ROLES.split(',').map(|entry| entry.split('=').collect::<Vec<_>>()).find(|words| words[0] == role);
    words.map_or(role, |words| locale.pick(words[1], words.get(2).unwrap_or(&role)))
}

/// None for what goes without saying.
pub fn state(name: &str, value: &str, locale: Locale) -> Option<String> {
    let (fr, en) = match (name, value) {
        ("expanded", "true") => ("déplié", "expanded"),
        ("expanded", _) => ("replié", "collapsed"),
        ("checked", "true") => ("coché", "checked"),
        ("checked" | "pressed", "mixed") => ("en partie coché", "partly checked"),
        ("checked", _) => ("non coché", "not checked"),
        ("pressed", "true") => ("enfoncé", "pressed"),
        ("pressed", _) => ("non enfoncé", "not pressed"),
        (_, "false" | "") => return None,
        ("selected", _) => ("sélectionné", "selected"),
        ("disabled", _) => ("indisponible", "disabled"),
        ("required", _) => ("obligatoire", "required"),
        ("invalid", _) => ("invalide", "invalid"),
        ("readonly", _) => ("lecture seule", "read-only"),
        ("modal", _) => ("modale", "modal"),
        ("multiselectable", _) => ("choix multiple", "multiple choice"),
        ("busy", _) => ("occupé", "busy"),
        ("focused", _) => ("a le focus", "has focus"),
        ("hasPopup", _) => return Some(format!("{} {}", locale.pick("ouvre :", "opens:"), role(value, locale))),
        ("level", _) => return Some(format!("{} {value}", locale.pick("niveau", "level"))),
        _ => return None,
    };
    Some(locale.pick(fr, en).to_owned())
}
