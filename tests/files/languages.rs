//! Exports and people's own sheets in other languages.

use effortcast::history::Role;
use encoding_rs::{Encoding, GBK, ISO_8859_2, SHIFT_JIS, UTF_8, WINDOWS_1251, WINDOWS_1252};

use crate::{efforts, read, reasons, with_role};

fn finished_on(import: &effortcast::import::Import) -> String {
    import.history.items[0].days(&import.history.columns).finished.unwrap().to_string()
}

#[test]
fn jira() {
    // The headings; then the words for done, in progress and won't do; then a day in March.
    for (header, [done, open, dropped], date) in [
        (
            "Vorgangsschlüssel,Status,Lösung,Erledigt,Ursprüngliche Schätzung,Benötigte Zeit,Σ Benötigte Zeit",
            ["Fertig", "In Arbeit", "Wird nicht gemacht"],
            "04/Mär/26 3:10 PM",
        ),
        (
            "Clé de ticket,État,Résolution,Résolu,Estimation originale,Temps consacré,Σ Temps consacré",
            ["Terminé(e)", "En cours", "Doublon"],
            "04/mars/26 3:10 PM",
        ),
        (
            "Clave de incidencia,Estado,Resolución,Resuelta,Estimación original,Tiempo Trabajado,Σ Tiempo empleado",
            ["Finalizada", "En curso", "Duplicado"],
            "04/mar/26 3:10 PM",
        ),
        (
            "Chave da item,Status,Resolução,Resolvido,Estimativa original,Tempo gasto,Σ de Tempo Gasto",
            ["Concluído", "Em andamento", "Duplicado"],
            "04/mar/26 3:10 PM",
        ),
        (
            "Chiave ticket,Stato,Risoluzione,Risolto,Stima originale,Tempo impiegato,Σ Tempo impiegato",
            ["Completata", "In corso", "Duplicato"],
            "04/mar/26 3:10 PM",
        ),
        (
            "Issuecode,Status,Oplossing,Opgelost,Oorspronkelijke schatting,Bestede tijd,Σ Bestede tijd",
            ["Gereed", "In uitvoering", "Duplicaat"],
            "04/mrt/26 3:10 PM",
        ),
        (
            "Klucz zgłoszenia,Status,Rozwiązanie,Rozwiązane,Pierwotne oszacowanie,Poświęcony czas,Σ Poświęcony czas",
            ["Gotowe", "W toku", "Duplikat"],
            "04/mar/26 3:10 PM",
        ),
        (
            "Ключ проблемы,Статус,Решение,Дата решения,Первоначальная оценка,Затраченное время,Σ Затраченное время",
            ["Готово", "В работе", "Дубликат"],
            "04/мар/26 3:10 PM",
        ),
        (
            "課題キー,ステータス,解決状況,解決日,初期見積,消費時間,Σ 消費時間",
            ["完了", "進行中", "重複"],
            "2026/03/04 15:10",
        ),
        (
            "问题关键字,状态,解决结果,已解决,初始预估,耗费时间,Σ 耗费时间",
            ["完成", "处理中", "重复提交"],
            "04/三月/26 3:10 下午",
        ),
    ] {
        let file = format!(
            "{header},Sprint,Sprint\nA-1,{done},{done},{date},7200,5400,9000,S1,S2\nA-2,{done},{done},{date},3600,14400,14400,S2,\n\
             A-3,{open},,,3600,1800,1800,S2,\nA-4,{done},{dropped},{date},3600,3600,3600,,\n"
        );
        let import = read(file, "");
        assert_eq!(import.dialect.tracker.and_then(|tracker| tracker.name()), Some("Jira"), "{header}");
        assert_eq!((efforts(&import), finished_on(&import)), (vec![1.5, 4.0], "2026-03-04".into()), "{header}");
        assert_eq!((reasons(&import).len(), with_role(&import, Role::Feature).len()), (2, 0), "{header}");
        assert_eq!(import.history.items[0].values[4].number(), Some(2.0), "{header}");
        assert_eq!(import.history.items[0].groups(&import.history.columns).count(), 2, "{header}");
    }
}

#[test]
fn redmine_in_each_languages_usual_encoding() {
    let cases: [(&Encoding, _, _); 9] = [
        (WINDOWS_1252, "Tracker;Statut;Sujet;Temps estimé;Temps passé", ["Fermé", "En cours", "Rejeté"]),
        (
            WINDOWS_1252,
            "Tracker;Status;Thema;Geschätzter Aufwand;Aufgewendete Zeit",
            ["Erledigt", "Gelöst", "Abgewiesen"],
        ),
        (WINDOWS_1252, "Tipo;Situação;Título;Tempo estimado;Tempo gasto", ["Fechada", "Em andamento", "Rejeitada"]),
        (
            WINDOWS_1252,
            "Tracker;Stato;Oggetto;Tempo stimato;Tempo impiegato",
            ["Chiuso", "In elaborazione", "Rifiutato"],
        ),
        (
            UTF_8,
            "Tracker;Status;Onderwerp;Geschatte tijd;Gespendeerde tijd",
            ["Gesloten", "In uitvoering", "Afgewezen"],
        ),
        (
            ISO_8859_2,
            "Typ zagadnienia;Status;Temat;Szacowany czas;Przepracowany czas",
            ["Zamknięty", "W toku", "Odrzucony"],
        ),
        (WINDOWS_1251, "Трекер;Статус;Тема;Оценка временных затрат;Трудозатраты", ["Закрыта", "В работе", "Отклонена"]),
        (SHIFT_JIS, "トラッカー;ステータス;題名;予定工数;作業時間", ["終了", "進行中", "却下"]),
        (GBK, "跟踪;状态;主题;预期时间;耗时", ["已关闭", "进行中", "已拒绝"]),
    ];
    for (encoding, header, [done, open, dropped]) in cases {
        let file = format!(
            "#;{header}\n1;a;{done};x;2,00;1,50\n2;a;{done};y;3,00;4,00\n3;a;{open};z;1,00;0,50\n4;a;{dropped};z;1,00;1,00\n"
        );
        let import = read(encoding.encode(&file).0, "");
        assert_eq!(import.dialect.tracker.and_then(|tracker| tracker.name()), Some("Redmine"), "{header}");
        assert_eq!((efforts(&import), with_role(&import, Role::Estimate).len()), (vec![1.5, 4.0], 1), "{header}");
    }
}

#[test]
fn peoples_own_sheets() {
    // An id, a status, the finish, a size, the estimate, the actual, and what is known only afterwards.
    for (header, [done, open, total], unit) in [
        (
            "Projektnummer;Status;Abschlussdatum;Umfang;Soll-Aufwand (PT);Istaufwand (PT);Abweichung",
            ["abgeschlossen", "läuft", "Summe"],
            "person-days",
        ),
        (
            "Projekt-ID;Status;Ende;Größe;Geschaetzte Stunden;Tatsächliche Stunden;Dauer in Tagen",
            ["fertig", "offen", "Gesamt"],
            "hours",
        ),
        (
            "N° de projet;État;Date de fin;Taille;Charge estimée (j/h);Charge réelle (j/h);Écart",
            ["terminé", "en cours", "Total"],
            "person-days",
        ),
        (
            "Código de proyecto;Estado;Fecha de fin;Tamaño;Horas estimadas;Horas reales;Desviación",
            ["terminado", "en curso", "Total"],
            "hours",
        ),
        (
            "Código do projeto;Situação;Data de conclusão;Tamanho;Horas previstas;Horas realizadas;Desvio",
            ["concluído", "em andamento", "Total"],
            "hours",
        ),
        (
            "Codice progetto;Stato;Data di fine;Dimensione;Ore stimate;Ore effettive;Scostamento",
            ["completato", "in corso", "Totale"],
            "hours",
        ),
        (
            "Projectnummer;Status;Einddatum;Omvang;Geschatte uren;Werkelijke uren;Afwijking",
            ["afgerond", "bezig", "Totaal"],
            "hours",
        ),
        (
            "Numer projektu;Status;Data zakończenia;Rozmiar;Szacowane godziny;Rzeczywiste godziny;Odchylenie",
            ["zakończony", "w toku", "Razem"],
            "hours",
        ),
        (
            "Номер проекта;Статус;Дата завершения;Размер;Трудозатраты план, ч;Трудозатраты факт, ч;Отклонение",
            ["завершён", "в работе", "Итого"],
            "hours",
        ),
        ("案件番号;状態;完了日;規模;見積工数(人日);実績工数(人日);差異", ["完了", "対応中", "合計"], "person-days"),
        ("项目编号;状态;完成日期;规模;预估工时;实际工时;偏差", ["已完成", "进行中", "合计"], "hours"),
    ] {
        let rows = format!(
            "P1;{done};04.03.2026;40;10;12,5;7\nP2;{done};24.03.2026;75;30;21;1\nP3;{done};02.04.2026;12;8;9;4\nP4;{open};;30;20;3;\n{total};;;;68;45,5;\n"
        );
        let (import, names) = (read(format!("{header}\n{rows}"), ""), header.split(';').collect::<Vec<_>>());
        assert_eq!((efforts(&import), import.unit.as_deref()), (vec![12.5, 21.0, 9.0], Some(unit)), "{header}");
        let roles = [Role::Id, Role::Date, Role::Feature, Role::Estimate].map(|role| with_role(&import, role).concat());
        assert_eq!(roles, [names[0], names[2], names[3], names[4]], "{header}");
        assert_eq!(import.history.items.len(), 4, "{header}");
    }
}

#[test]
fn an_english_heading_that_is_a_word_elsewhere_keeps_its_meaning() {
    let rows: String =
        (1..12).map(|n| format!("{},{},{},{},{}\n", n % 3 + 1, n % 4, n % 2, n * n % 7, 10 * n + n % 3)).collect();
    assert_eq!(
        with_role(&read(format!("data,time,Tag,Stage,effort\n{rows}"), ""), Role::Feature),
        ["data", "time", "Tag", "Stage"]
    );
}
