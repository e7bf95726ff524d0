"""The words of the job market that matching has to know, in Portuguese and English, without accents."""

import re

# They say that something is asked for, or how much of it, and not what.
_FILLER = """
    experience experiences experienced knowledge understanding familiarity familiar proficiency proficient
    expertise expert ability able skill skills skilled background exposure command comfortable competence
    strong solid good great excellent deep proven demonstrated practical professional relevant previous prior
    hands working work worked using use used build building built develop developing create creating writing
    tool tools technology technologies framework frameworks library libraries platform platforms language
    languages concepts environment environments least minimum more plus bonus nice preferred preferably
    ideally desirable optional advantage asset required require requires asks requirement requirements
    mandatory essential must need needs needed should etc similar equivalent related field fields area areas
    level complete completed valid active current candidates ideal person someone role position track record
    know knows like based industry including possess hold also well highly considered welcome experiencia
    experiencias conhecimento conhecimentos vivencia dominio familiaridade capacidade habilidade habilidades
    competencia entendimento pratica pratico solida solido solidos solidas forte fortes boa bom boas bons
    otima otimo excelente excelentes comprovada comprovado previa previo anterior profissional atuacao atuar
    atuando trabalho trabalhar uso usar usando utilizacao utilizando construcao criacao ferramenta ferramentas
    tecnologias biblioteca bibliotecas plataforma plataformas linguagem linguagens conceitos ambiente
    ambientes minimo minima menos desejavel desejaveis diferencial diferenciais preferencialmente preferencia
    opcional obrigatorio obrigatoria obrigatorios necessario necessaria necessarios imprescindivel
    indispensavel essencial exigido exigida exige exigimos requer requisito requisitos precisa preciso deve
    ter possuir saber conhecer dominar similares equivalente afins correlatas relacionadas nivel completo
    completa concluido concluida ativo ativa valido valida pessoa candidato candidata alguem vaga idioma
    lingua pacote formacao written verbal oral escrita spoken designing maintaining implementing deploying
    operating sera considerado category categoria funcao cargo atualizado atualizada atualizados atualizadas
    vigente own ownership carry out how able comfortable clear effective progressive large modern major common
    standard such other successful thorough extensive recent direct regular unrestricted unencumbered willing
    elaborar realizar executar norma normas sistema taking performing doing making handling operation
    confident expected subject discipline accredited recognized recognised graduate higher above either
    particularly especially involving leitura interpretacao operacao manuseio realizacao execucao elaboracao
    incluindo especialmente dentro validade reconhecido behind even better run running qualification standards
    outro outra outros outras sistemas rotina rotinas sejam seja tenha possua saiba tiver conheca use ja feito
    falar fale ll ve spent time years demonstrable applied ownership employment company empresa empresas daily
    day dia tambem indispensaveis obrigatorias algum alguma qualquer facilidade desenvoltura pleno ampla amplo
    profundo efetiva competent adept versed grasp awareness aptitude capable capability separately ajuda sabe
    trabalha trabalhou alem disso additionally furthermore finally moreover addition ainda fim full paid
    formal personally junto autonomia participacao participation historico things cima pra ha somada way
    around both domine estar history had having been least some any modulo module setting settings vigentes
    date understands situacao has
"""
FILLER = frozenset(_FILLER.split())
# Using a product is not being certified in it, and doing a job is not leading those who do it.
_ESSENTIAL = """
    certification certifications certified certificate certificacao certificacoes certificado license licence
    licensed leadership leading lideranca liderar managing management gestao coordenacao teaching docencia
"""
ESSENTIAL = frozenset(_ESSENTIAL.split())
# After a name, these say what sort of thing it is ("AWS services"). Any other word narrows it.
_CLASSIFIERS = """
    programming scripting coding development developer code services service systems system software suite
    stack ecosystem infrastructure cloud database databases queries containers applications apps apis
    workflows pipelines fundamentals principles standards methodology methodologies practices specifications
    regulations rules requirements guidelines process processes procedures equipment machines controls
"""
CLASSIFIERS = frozenset(_CLASSIFIERS.split())
# A person can have these from any job, and a résumé seldom names them.
ANY_WORK = re.compile(
    r"\b(?:comunica\w+|communicat\w+|teamwork|trabalho em equipe|team player|interpersonal|interpessoal"
    r"|empat\w+|organi[sz](?:ed|ational|ad[oa])|organizacao(?! d)|proativ\w+|proactiv\w+|adapta(?:ble|bil)\w*"
    r"|motivat\w+|detail\w*|detalh\w+|attitude|reliab\w+|punctual\w*|pontual\w*|work ethic|problem[- ]solving"
    r"|time management|under pressure|sob pressao|independently|patien(?:ce)|paciencia"
    r"|discri[cs]\w+|customer service|atendimento ao (?:cliente|publico)|computer (?:skills|literacy)"
    r"|informatica basica"
    r"|tact|judge?ment|calm|friendly|manner|courte\w+|diploma(?:cy|tic)|explaining|listen\w*|influenc\w+"
    r"|rapport|willing\w*|initiative|curio\w+|resilien\w+|flexib\w+|integrity|clear (?:\w+ )?writing"
    r"|relationships?|espirito de equipe|disposicao|jogo de cintura|relacionamento|cordial\w+|simpatia"
    r"|enjoy\w*|passion\w*|enthusias\w+|eager\w*|knack|compassion\w*|honest\w*|dependab\w+|self-\w+"
    r"|collaborati\w+|creativ\w+|deadlines|multitask\w*|prioriti[sz]\w+|presenting|public speak\w+"
    r"|explica\w+|stamina"
    r"|zelo|capricho|disciplina(?! d)|responsabilidade(?! tec)|assiduidade|dinamismo|gosto por|criatividade"
    r"|agilidade|atencao|sigilo|oratoria|prazos|conflitos|conflicts?|trabalhar em equipe"
    r"|iniciativa|bom senso|etica|escuta|comprometimento|(?:passagem por|employment in|(?:industry"
    r"|sector) (?:experience|background)))\b"
)
# Each is a kind of tool, with the products that are of that kind.
KINDS_OF_TOOL = {
    "sql": "postgresql postgres mysql sqlite sqlserver plsql tsql mariadb",
    "git": "github gitlab bitbucket",
    "linux": "ubuntu debian redhat rhel centos fedora suse",
    "office": "",
    "erp": "sap netsuite protheus totvs sankhya",
    "crm": "salesforce hubspot pipedrive",
    "cad": "autocad solidworks catia creo",
    "bim": "revit archicad",
    "cms": "wordpress drupal",
    "ehr": "cerner meditech",
    "emr": "cerner meditech",
    "hris": "workday bamboohr",
    "nosql": "mongodb dynamodb cassandra",
    "lms": "moodle",
    **dict.fromkeys(
        ("siem", "pos", "pms", "wms", "tms", "ats", "cmms", "lims", "gis", "api", "apis", "etl"), ""
    ),
}
# Their products go by their own names: "Microsoft Excel" is Excel.
MAKERS = frozenset({"microsoft", "ms", "apache", "adobe", "autodesk", "atlassian"})

_LANGUAGES = """
    english ingles, spanish espanhol, portuguese portugues, french frances, german alemao, italian italiano,
    mandarin mandarim, japanese japones, arabic arabe, russian russo, korean coreano, chinese chines,
    cantonese, vietnamese, polish polones, turkish turco, persian farsi, urdu, bengali, punjabi, swahili,
    somali, amharic, ukrainian ucraniano, hebrew hebraico, swedish sueco, thai, hmong, welsh, greek grego,
    hindi, dutch holandes, tagalog, creole, asl, libras
"""
LANGUAGES = frozenset(_LANGUAGES.replace(",", " ").split())

_EQUIVALENTS = f"""{_LANGUAGES},
    certification certifications certified certificate certificacao certificacoes certificado certificada,
    license licence licensed licensure, leadership leading lead led lideranca liderar lidero liderei liderou,
    management managing manage manager managed gestao gerenciamento gerenciei geri, coordenacao coordeno
    coordenei coordenador coordenadora, team teams equipe equipes, project projects projeto projetos, data
    dados, analysis analise analises, analyst analista, engineering engineer engenharia engenheiro engenheira,
    developer desenvolvedor desenvolvedora development desenvolvimento, science ciencia ciencias, computer
    computing computacao, statistics estatistica, mathematics matematica, economics economia, accounting
    accountant contabilidade contabil contabeis contador contadora, finance financas, administration
    administracao, law direito, nursing nurse enfermagem enfermeiro enfermeira, pedagogy pedagogia pedagogica
    pedagogico, chemistry quimica, psychology psicologia, sales vendas, customer customers cliente clientes,
    negotiation negociacao, communication comunicacao, logistics logistica, inventory estoque, purchasing
    procurement compras, budget budgeting orcamento, audit auditing auditoria, recruiting recruitment
    recrutamento, research pesquisa, quality qualidade, report reports reporting relatorio relatorios,
    spreadsheet spreadsheets planilha planilhas, dashboard dashboards painel paineis, modeling modelling
    modelagem, testing tests testes, cloud nuvem, automation automacao, agile agil ageis, maintenance
    manutencao, patient patients paciente pacientes, icu uti, rest restful, kubernetes k8s, postgresql
    postgres, javascript js, typescript ts, golang, nodejs node, reactjs react, ml machinelearning, aws
    amazonweb, gcp googlecloud, hr rh humanresources recursoshumanos, course curso training treinamento,
    mentor mentoring mentored mentorship coach coached coaching mentoria, hire hiring hired, teaching teach
    teacher taught docencia lecionar lecionei leciono, drive driver driving drove driven, sell selling sold,
    manufacturing factory factories, cnh habilitacao carteiramotorista,
    advocacia advogado advogada, monthly month mensal mes,
    bank banks banco bancos bancaria bancarias bancario bancarios, redacao redigir redijo redigi, reduce
    reducing reduced cut lowered
"""
EQUIVALENTS = {word: words for words in map(str.split, _EQUIVALENTS.split(",")) for word in words}
SAME_AS = {word: (f"={words[0]}",) for word, words in EQUIVALENTS.items()}
IMPLIES: dict[str, tuple[str, ...]] = {
    **{
        product: tuple(kind for kind, products in KINDS_OF_TOOL.items() if product in products.split())
        for product in " ".join(KINDS_OF_TOOL.values()).split()
    },
    "golang": ("!go",),
    "typescript": ("=javascript",),
    **dict.fromkeys(
        ("softwareengineer", "softwareengineering", "engenheirosoftware", "engenheirasoftware"),
        ("=developer",),
    ),
}
